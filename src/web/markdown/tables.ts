/** An escaped character, a code span, or a bar that divides cells. */
const ROW_PARTS = /\\.|(`+).+?\1|\|/g;
const UNESCAPED_BAR = /\\.|\|/g;

const escapeBars = (text: string): string => text.replace(UNESCAPED_BAR, (part) => (part === '|' ? '\\|' : part));

/** Markdown drops a row's cells beyond the header's. This keeps them in the last cell, and keeps code spans whole. */
function fitRow(row: string, columns: number): string {
  const line = row.trim();
  let cells = 1;
  return line.replace(ROW_PARTS, (part: string, _ticks: string, at: number) => {
    if (part !== '|') return escapeBars(part);
    const isEdge = at === 0 || at === line.length - 1;
    return isEdge || ++cells <= columns ? part : '\\|';
  });
}

/** A table's lines, changed so that Markdown's rules lose no word of them. */
export function withoutDroppedCells(lines: string[], columns: number): string[] {
  return lines.map((line, index) => (index === 1 ? line : fitRow(line, columns)));
}
