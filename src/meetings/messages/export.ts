import { Namesakes } from '../../base/namesakes.ts';
import type { MeetingDetail } from '../types.ts';
import type { TranscriptLine } from './lines.ts';

export type ExportFormat = 'markdown' | 'jsonl';

const FILE_NAME_CHARS = 60;

const literal = (text: string): string => text.replace(/[\\`*_[\]<>&#|~!]/g, '\\$&');

/**
 * Text that can pass for nothing else. The fence keeps markup from rendering, and the quote marks keep a line from
 * starting like a heading in the raw file.
 */
function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [fence, ...text.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/), fence].map((line) => `> ${line}`).join('\n');
}

function toMarkdown({ role, from, at, to, text, seat, name, change }: TranscriptLine, namesakes: Namesakes): string {
  // Brackets in a name are escaped, so no name can pass for this tag.
  const tag = namesakes.tagOf(name ?? from, seat);
  const tagged = tag ? ` [${tag}]` : '';
  if (change) return `- ${at} · ${literal(text)}${tagged}\n\n`;
  const speaker = role === 'agent' || role === 'integration' ? `${role}: ${literal(from)}${tagged}` : role;
  return `### ${at} · ${speaker}${to.length > 0 ? ` → ${literal(to.join(', '))}` : ''}\n\n${fenced(text)}\n\n`;
}

export async function* asMarkdown(
  meeting: MeetingDetail,
  pages: AsyncIterable<TranscriptLine[]>,
): AsyncGenerator<string> {
  yield `# ${literal(meeting.title)}\n\n${meeting.agenda && `${fenced(meeting.agenda)}\n\n`}`;
  const namesakes = new Namesakes();
  for await (const lines of pages) yield lines.map((line) => toMarkdown(line, namesakes)).join('');
}

export async function* asJsonLines(pages: AsyncIterable<TranscriptLine[]>): AsyncGenerator<string> {
  for await (const lines of pages) yield lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** The title's words, which any file system and shell takes as they are. */
export function exportFileName({ id, title }: MeetingDetail, format: ExportFormat): string {
  const words = [...title]
    .slice(0, FILE_NAME_CHARS)
    .join('')
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return `${words?.join('-') ?? id}.${format === 'jsonl' ? 'jsonl' : 'md'}`;
}
