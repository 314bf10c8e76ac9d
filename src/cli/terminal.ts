/** What a terminal obeys instead of showing: control characters, line separators and bidirectional overrides. */
const OBEYED = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that stays on its line and cannot drive the terminal. Applied to JSON, it leaves the value as it was. */
export const inert = (text: string): string => text.replace(OBEYED, escaped);

/** The same, but for line breaks and tabs. */
export const inertLines = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(OBEYED, (character) => ('\n\t'.includes(character) ? character : escaped(character)));

/** Someone's text, set in so that none of its lines can pass for one of ours. */
export const indented = (text: string): string => inertLines(text).replace(/^/gm, '    ');

export const jsonLine = (value: unknown): string => `${inert(JSON.stringify(value))}\n`;

/** Resolves when standard output has taken the text. */
export function write(text: string): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
}

export const print = (text: string): Promise<void> => write(`${inertLines(text)}\n`);

/** A word to the person, apart from the output that a program may be reading. */
export function tell(news: string): void {
  console.error(`earshot: ${inertLines(news)}`);
}

export function table<Row>(rows: Row[], whenEmpty: string, columns: Record<string, (row: Row) => unknown>): string {
  if (rows.length === 0) return whenEmpty;
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  const cells = rows.map((row) => Object.values(columns).map((cell) => inert(String(cell(row) ?? '') || '-')));
  const widths = headings.map((heading, column) =>
    cells.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), heading.length),
  );
  const layOut = (line: string[]): string => line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return [headings, ...cells].map((line) => layOut(line).trimEnd()).join('\n');
}
