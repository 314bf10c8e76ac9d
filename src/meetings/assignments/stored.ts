import { iso, isoOrNull } from '../../base/time.ts';
import { parseEntries } from '../../events/log/entries.ts';
import type { MessageEntry } from '../messages/entries.ts';
import { callTo } from '../waiting/advice.ts';
import { endOfPiece } from '../waiting/showing.ts';
import type { Reader } from '../waiting/views.ts';
import {
  type AssignmentDetail,
  type AssignmentStatus,
  type AssignmentSummary,
  TEXT_NAMES,
  type TextName,
  type Texts,
} from './types.ts';

/** The manager has no id. */
interface Party {
  id?: string;
  name: string;
}

export interface StoredAssignment {
  number: number;
  /** What the manager assigns has none. */
  taskId?: string;
  title: string;
  status: AssignmentStatus;
  asker: Party;
  to?: Party;
  owner?: Party;
  /** The `seq` of the message that holds each text. */
  texts: Partial<Record<TextName, number>>;
  maxMinutes?: number;
  /** When its timer is due: the ceiling while it is worked on, and otherwise a reminder of its question or result. */
  timerAt?: number;
  /** The time that it had left under the ceiling when work last stopped. A successor carries on with it. */
  leftMs?: number;
  /** Its question is the ceiling's. */
  atCeiling?: true;
  /** Its question counts in the manager's `needsYou`. */
  needsManager?: true;
  /** The asker's person closed the form with its question. */
  dismissed?: true;
  /** Until when the asker's client counts as polling its task, and whether that client can show a form. */
  watchedUntil?: number;
  showsForms?: boolean;
  createdAt: number;
  updatedAt: number;
}

/** What a result takes besides an assignment's texts. */
const ENVELOPE_BYTES = 2500;

/**
 * Finds an assignment's texts among the messages that a command returned. Each follows a first line and an empty one.
 * For a reader that would cut a large result, the texts share what fits.
 */
export function textsIn(rows: string[], reader?: Reader): (assignment: StoredAssignment) => Texts {
  const bySeq = new Map(parseEntries<MessageEntry>(rows).map(({ seq, text }) => [seq, text]));
  return (assignment) => {
    const texts: Texts = {};
    for (const name of TEXT_NAMES) {
      const seq = assignment.texts[name] ?? 0;
      const message = bySeq.get(seq);
      if (!message) continue;
      const start = message.indexOf('\n\n') + 2;
      const end = reader?.resultBytes
        ? endOfPiece(message, start, Math.floor((reader.resultBytes - ENVELOPE_BYTES) / rows.length))
        : message.length;
      texts[name] = message.slice(start, end);
      if (reader && end < message.length)
        texts.rest = { ...texts.rest, [name]: callTo(reader.voice, 'read', { message: seq, offset: end }) };
    }
    return texts;
  };
}

export function toDetail(stored: StoredAssignment, texts: Texts): AssignmentDetail {
  const { status } = stored;
  return {
    assignment: stored.number,
    title: stored.title,
    status,
    asker: stored.asker.name,
    to: stored.to?.name ?? null,
    owner: stored.owner?.name ?? null,
    ownerSeat: stored.owner?.id ?? null,
    text: texts.text ?? null,
    checkpoint: texts.checkpoint ?? null,
    question: texts.question ?? null,
    answer: texts.answer ?? null,
    result: texts.result ?? null,
    questionSeq: status === 'input_required' ? (stored.texts.question ?? null) : null,
    needsYou: stored.needsManager ?? false,
    maxMinutes: stored.maxMinutes ?? null,
    ceilingAt: isoOrNull(status === 'working' ? stored.timerAt : undefined),
    createdAt: iso(stored.createdAt),
    updatedAt: iso(stored.updatedAt),
  };
}

export function toSummary(stored: StoredAssignment, texts: Texts, seat: string): AssignmentSummary {
  const { number: assignment, title, status, asker, to, owner } = stored;
  const taskId = asker.id === seat ? stored.taskId : undefined;
  return { assignment, title, status, asker: asker.name, to: to?.name, owner: owner?.name, taskId, ...texts };
}
