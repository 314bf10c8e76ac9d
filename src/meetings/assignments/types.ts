export type AssignmentStatus = 'open' | 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';

/** What `meeting_work` can do. The manager can `answer`, `release` and `cancel`. */
export const WORK_ACTIONS = ['claim', 'checkpoint', 'ask', 'answer', 'complete', 'fail', 'release'] as const;
export type WorkAction = (typeof WORK_ACTIONS)[number];
export type ManagerAction = 'answer' | 'release' | 'cancel';

/** The brief, the latest checkpoint, the latest question and its answer, and the result or the reason for failing. */
export const TEXT_NAMES = ['text', 'checkpoint', 'question', 'answer', 'result'] as const;
export type TextName = (typeof TEXT_NAMES)[number];
export interface Texts extends Partial<Record<TextName, string>> {
  /** How to read on, for each text that is only the head of it. */
  rest?: Partial<Record<TextName, string>>;
}

/** An assignment as the manager sees it. People are given by name. */
export interface AssignmentDetail extends Record<TextName, string | null> {
  assignment: number;
  title: string;
  status: AssignmentStatus;
  asker: string;
  /** The one seat that may claim it. */
  to: string | null;
  /** Who holds it, or held it at its end. */
  owner: string | null;
  ownerSeat: string | null;
  /** While it waits for an answer, the `seq` of the question. */
  questionSeq: number | null;
  needsYou: boolean;
  maxMinutes: number | null;
  /** When it will be parked, while it is worked on. */
  ceilingAt: string | null;
  createdAt: string;
  updatedAt: string;
}

export interface AssignmentPage {
  assignments: AssignmentDetail[];
  after: number;
  hasMore: boolean;
}

/** An unfinished assignment as a join lists it. The seat's own come with their texts, as far as they fit. */
export interface AssignmentSummary extends Texts {
  assignment: number;
  title: string;
  status: AssignmentStatus;
  asker: string;
  to?: string;
  owner?: string;
  /** For its asker. */
  taskId?: string;
}
