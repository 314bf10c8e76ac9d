import { Lexer, type MarkedToken, Tokenizer, type Tokens } from 'marked';

const MOST_TABLE_CELLS = 5000;

class BoundedTokenizer extends Tokenizer {
  private cells = 0;

  /** Short rows are padded to the header's width, so 32 KiB of text can ask for 30 million cells. */
  override table(source: string): Tokens.Table | undefined {
    const lines = this.rules.block.table.exec(source)?.[0].trim().split('\n');
    if (!lines) return undefined;
    this.cells += lines.length * (lines[0] as string).split('|').length;
    if (this.cells > MOST_TABLE_CELLS) throw new RangeError('Too many table cells');
    return super.table(source);
  }
}

/** The text's tokens, or nothing for text that is too wide or nested too deeply to lay out. */
export function lex(text: string): MarkedToken[] | undefined {
  try {
    return new Lexer({ gfm: true, breaks: true, tokenizer: new BoundedTokenizer() }).lex(text) as MarkedToken[];
  } catch {
    return undefined;
  }
}
