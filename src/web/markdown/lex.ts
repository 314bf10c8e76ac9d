import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens, type TokensList } from 'marked';

const MOST_TABLE_CELLS = 5000;
const MOST_CHARS_SEARCHED = 500_000;
const DEEPEST = 12;

class BoundedTokenizer extends Tokenizer {
  private cells = 0;
  private searched = 0;

  override emStrong(source: string, masked: string, previous?: string): Tokens.Em | Tokens.Strong | undefined {
    return super.emStrong(source, masked, previous) ?? this.countUnclosed(source, '*_');
  }

  override del(source: string, masked: string, previous?: string): Tokens.Del | undefined {
    return super.del(source, masked, previous) ?? this.countUnclosed(source, '~');
  }

  /** Short rows are padded to the header's width, so 32 KiB of text can ask for 30 million cells. */
  override table(source: string): Tokens.Table | undefined {
    const lines = this.rules.block.table.exec(source)?.[0].trim().split('\n');
    if (!lines) return undefined;
    this.cells += lines.length * (lines[0] as string).split('|').length;
    if (this.cells > MOST_TABLE_CELLS) throw new RangeError('Too many table cells');
    return super.table(source);
  }

  /** Each mark that is never closed costs a search of the rest of its paragraph, so thousands take seconds. */
  private countUnclosed(source: string, marks: string): undefined {
    if (marks.includes(source.charAt(0))) this.searched += source.length;
    if (this.searched > MOST_CHARS_SEARCHED) throw new RangeError('Too many unclosed marks');
  }
}

/** Each level of nesting reads its text again. */
class BoundedLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): TokensList {
    return this.nested(() => super.blockTokens(source, tokens, clipped) as TokensList);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return this.nested(() => super.inlineTokens(source, tokens));
  }

  private nested<Result>(read: () => Result): Result {
    if (++this.depth > DEEPEST) throw new RangeError('Nested too deeply');
    const result = read();
    this.depth--;
    return result;
  }
}

/** The text's tokens, or nothing for text that would take too long to lay out, or nests too deeply. */
export function lex(text: string): MarkedToken[] | undefined {
  try {
    return new BoundedLexer({ gfm: true, breaks: true, tokenizer: new BoundedTokenizer() }).lex(text) as MarkedToken[];
  } catch {
    return undefined;
  }
}
