import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens, type TokensList } from 'marked';
import { withoutDroppedCells } from './tables.ts';

/** Each line that continues a list item costs another reading of the item. */
const MOST_LINES = 1500;
const DEEPEST = 12;
/** A mark after one of these is part of a word, a sum or a path, as in `2*3*4` and `src/*.ts`. */
const INSIDE_A_WORD = /[a-z\d/\\*]/i;

/** What a text may cost, in proportion to its length, so that a page of messages is bounded too. */
class Allowance {
  constructor(private left: number) {}

  spend(amount: number): void {
    this.left -= amount;
    if (this.left < 0) throw new RangeError('Too costly to format');
  }
}

class BoundedTokenizer extends Tokenizer {
  constructor(
    private readonly elements: Allowance,
    private readonly searchedChars: Allowance,
  ) {
    super();
  }

  override emStrong(source: string, masked: string, previous = ''): Tokens.Em | Tokens.Strong | undefined {
    if (INSIDE_A_WORD.test(previous)) return undefined;
    return super.emStrong(source, masked, previous) ?? this.countUnclosed(source, '*_');
  }

  override del(source: string, masked: string, previous = ''): Tokens.Del | undefined {
    // A single tilde means "about" or a home folder far more often than a deletion.
    if (!source.startsWith('~~')) return undefined;
    return super.del(source, masked, previous) ?? this.countUnclosed(source, '~');
  }

  override table(source: string): Tokens.Table | undefined {
    const raw = this.rules.block.table.exec(source)?.[0].replace(/\n+$/, '');
    if (!raw) return undefined;
    const lines = raw.split('\n');
    const columns = lines[1]?.match(/-+/g)?.length ?? 0;
    // Short rows are padded to the header's width, so 32 KiB of text can ask for 30 million cells.
    this.elements.spend((lines.length * columns) / 2);
    const mended = withoutDroppedCells(lines, columns).join('\n');
    const table = super.table(mended);
    // The lexer moves on by the length of `raw`, so it has to be the lines that were read, as they were written.
    return table && { ...table, raw: lines.slice(0, table.raw.split('\n').length).join('\n') };
  }

  /** Each mark that is never closed costs a search of the rest of its paragraph, so thousands take seconds. */
  private countUnclosed(source: string, marks: string): undefined {
    if (marks.includes(source.charAt(0))) this.searchedChars.spend(source.length);
  }
}

class BoundedLexer extends Lexer {
  private depth = 0;

  constructor(
    private readonly elements: Allowance,
    searchedChars: Allowance,
  ) {
    super({ gfm: true, breaks: true, tokenizer: new BoundedTokenizer(elements, searchedChars) });
  }

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): TokensList {
    return this.nested(() => super.blockTokens(source, tokens, clipped) as TokensList);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return this.nested(() => super.inlineTokens(source, tokens));
  }

  /** Each level of nesting reads its text again. */
  private nested<Result extends Token[]>(read: () => Result): Result {
    if (++this.depth > DEEPEST) throw new RangeError('Nested too deeply');
    const tokens = read();
    this.depth--;
    this.elements.spend(tokens.filter(({ type }) => type !== 'text' && type !== 'space').length);
    return tokens;
  }
}

/** The text's tokens, or nothing for text that would take too long to read or to lay out. */
export function lex(text: string): MarkedToken[] | undefined {
  if (text.split(/\r\n?|\n/).length > MOST_LINES) return undefined;
  try {
    const lexer = new BoundedLexer(new Allowance(100 + text.length / 10), new Allowance(5000 + text.length * 15));
    return lexer.lex(text) as MarkedToken[];
  } catch {
    return undefined;
  }
}
