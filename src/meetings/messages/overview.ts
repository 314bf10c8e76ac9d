import type { AssignmentDetail } from '../assignments/types.ts';
import type { NotesVersion } from '../notes/types.ts';
import type { MeetingDetail } from '../types.ts';
import { fenced, literal } from './markdown.ts';

/** What an export starts with, besides the meeting's own agenda and outcome. */
export interface Overview {
  notes: NotesVersion;
  assignments: AsyncIterable<AssignmentDetail[]>;
}

function assignmentAsMarkdown(detail: AssignmentDetail): string {
  const { assignment, title, status, asker, owner } = detail;
  const people = `asked by ${literal(asker)}${owner ? `, claimed by ${literal(owner)}` : ''}`;
  const texts = {
    Brief: detail.text,
    Checkpoint: status === 'completed' ? null : detail.checkpoint,
    Question: status === 'input_required' ? detail.question : null,
    Result: detail.result,
  };
  const parts = Object.entries(texts).flatMap(([label, text]) => (text ? `${label}:\n\n${fenced(text)}\n\n` : []));
  return `**Assignment ${assignment}: ${literal(title)}** · ${status} · ${people}\n\n${parts.join('')}`;
}

/** A part that the meeting does not have gets no heading. */
export async function* overviewAsMarkdown(
  { title, agenda, outcome }: MeetingDetail,
  { notes, assignments }: Overview,
): AsyncGenerator<string> {
  yield `# ${literal(title)}\n\n${agenda && `${fenced(agenda)}\n\n`}`;
  if (outcome) yield `## Outcome\n\n${fenced(outcome)}\n\n`;
  if (notes.text) yield `## Notes\n\n${fenced(notes.text)}\n\n`;
  let hasAssignments = false;
  for await (const page of assignments) {
    if (!hasAssignments) yield '## Assignments\n\n';
    hasAssignments = true;
    yield page.map(assignmentAsMarkdown).join('');
  }
  if (outcome || notes.text || hasAssignments) yield '## Messages\n\n';
}

/** Each line has a `type`, which no message has. */
export async function* overviewAsJsonLines(
  { id, title, agenda, outcome }: MeetingDetail,
  { notes, assignments }: Overview,
): AsyncGenerator<string> {
  yield `${JSON.stringify({ type: 'meeting', id, title, agenda, outcome, notes })}\n`;
  for await (const page of assignments)
    yield page.map((detail) => `${JSON.stringify({ type: 'assignment', ...detail })}\n`).join('');
}
