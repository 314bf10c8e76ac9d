/** Every agent in the meeting pays for what a source says, so a quotation is short. */
const QUOTED_CHARS = 4000;

function cut(text: string): { kept: string; note: string } {
  if (text.length <= QUOTED_CHARS) return { kept: text, note: '' };
  const kept = text.slice(0, QUOTED_CHARS).replace(/[\ud800-\udbff]$/, '');
  return { kept, note: `\n\n(${(text.length - kept.length).toLocaleString('en-US')} more characters were cut.)` };
}

/** Someone's words as a Markdown quotation, so that no line of theirs can pass for the source's own. */
export function quoteText(text: string): string {
  const { kept, note } = cut(text.trim());
  const lines = kept.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/);
  return lines.map((line) => `> ${line}`).join('\n') + note;
}

/** JSON on one line, which no text inside it can break out of. */
export function quoteJson(value: object): string {
  const { kept, note } = cut(JSON.stringify(value));
  return `\`\`\`json\n${kept}\n\`\`\`${note}`;
}
