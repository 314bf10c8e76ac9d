import { EarshotError } from '../../base/errors.ts';
import type { Voice } from '../waiting/advice.ts';
import type { Obstacle } from './commands.ts';
import type { StoredAssignment } from './stored.ts';
import type { WorkAction } from './types.ts';

const listen = (voice: Voice): string =>
  ({
    http: 'GET /seat/wait?after=<your last after>',
    tools: 'meeting_wait',
    chat: 'the meeting.unread event or meeting_wait',
  })[voice];

const whoAnswers = ({ asker, owner }: StoredAssignment): string =>
  asker.id && asker.id !== owner?.id ? `${asker.name} or the manager` : 'the manager';

const OBSTACLES: Record<Obstacle, (assignment: StoredAssignment) => string> = {
  ended: ({ status, owner }) =>
    `has ended as ${status}${owner ? `, in the hands of ${owner.name}` : ''}. Stop any work on it; more work takes a new assignment.`,
  owned_by_another: ({ owner }) => `is held by ${owner?.name}, and only its owner works on it. Stop any work on it.`,
  unclaimed: () => 'is open, and nobody holds it. Stop any work on it, unless you claim it first.',
  offered: ({ to }) => `is for ${to?.name}, and nobody else may claim it.`,
  parked: (assignment) => `is paused until ${whoAnswers(assignment)} answers its question. Pause, and listen for that.`,
  no_question: ({ status }) => `has no open question. It is ${status}.`,
  other_question: () => 'has a newer question than the one that you answered. Read that first.',
  own_question: (assignment) => `is yours, so its question is for ${whoAnswers(assignment)}. Pause until then.`,
  not_asker: (assignment) => `has a question that only ${whoAnswers(assignment)} may answer.`,
};

export const explainObstacle = (obstacle: Obstacle, assignment: StoredAssignment): EarshotError =>
  new EarshotError('conflict', `Assignment ${assignment.number} ${OBSTACLES[obstacle](assignment)}`);

export const adviceAfterAssigning = (voice: Voice): string =>
  `Its result or a question will come as a message to you, so listen with ${listen(voice)}.`;

/** By how the assignment stands now, which after a repeated step may not be how the step left it. */
export function adviceAfterStep(assignment: StoredAssignment, seat: string, action: WorkAction, voice: Voice): string {
  const { status, owner, atCeiling } = assignment;
  const keepListening = `listen with ${listen(voice)}`;
  if (action === 'answer') return `Answered, so ${keepListening}.`;
  if (owner?.id !== seat) return `It is no longer yours, so stop any work on it and ${keepListening}.`;
  if (status === 'working')
    return 'Do the work, checkpoint what a successor would need as you go, and end with complete, fail or release.';
  if (status !== 'input_required') return `It is ${status}, so stop any work on it and ${keepListening}.`;
  return `${atCeiling ? 'It has reached its ceiling, so pause' : 'Pause'} the work and ${keepListening} until ${whoAnswers(assignment)} answers.`;
}
