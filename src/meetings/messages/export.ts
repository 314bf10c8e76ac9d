import { Namesakes } from '../../base/namesakes.ts';
import type { MeetingDetail } from '../types.ts';
import type { TranscriptLine } from './lines.ts';
import { fenced, literal } from './markdown.ts';

export type ExportFormat = 'markdown' | 'jsonl';

const FILE_NAME_CHARS = 60;

function toMarkdown({ role, from, at, to, text, seat, name, change }: TranscriptLine, namesakes: Namesakes): string {
  // Brackets in a name are escaped, so no name can pass for this tag.
  const tag = namesakes.tagOf(name ?? from, seat);
  const tagged = tag ? ` [${tag}]` : '';
  if (change) return `- ${at} · ${literal(text)}${tagged}\n\n`;
  const speaker = role === 'agent' || role === 'integration' ? `${role}: ${literal(from)}${tagged}` : role;
  return `### ${at} · ${speaker}${to.length > 0 ? ` → ${literal(to.join(', '))}` : ''}\n\n${fenced(text)}\n\n`;
}

export async function* asMarkdown(pages: AsyncIterable<TranscriptLine[]>): AsyncGenerator<string> {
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
