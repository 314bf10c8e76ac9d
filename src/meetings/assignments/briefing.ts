import { asList, type CommandRunner } from '../../redis/commands.ts';
import type { AsSeat } from '../command.ts';
import type { NotesPage } from '../notes/types.ts';
import { readBriefing } from './commands.ts';
import { textsIn, toSummary } from './stored.ts';
import type { AssignmentSummary } from './types.ts';

/** What a join tells a seated seat about the meeting's work. A lean seat is not told of what is empty. */
export interface Briefing {
  notes?: NotesPage;
  assignments?: AssignmentSummary[];
}

export async function briefingFor(runner: CommandRunner, caller: AsSeat): Promise<Briefing> {
  const { result, rows } = await readBriefing(runner, caller);
  const { notes, lean } = result;
  const textsOf = textsIn(rows);
  const assignments = asList(result.assignments).map((stored) => toSummary(stored, textsOf(stored), caller.seat));
  return {
    ...((!lean || notes.version > 0) && { notes }),
    ...((!lean || assignments.length > 0) && { assignments }),
  };
}
