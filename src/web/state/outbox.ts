import { type ApiError, meetingApi, write } from './api.ts';
import { RETRY_MS, sleep } from './polling.ts';
import { randomKey, Stored } from './stored.ts';
import { asSentence } from './wording.ts';

/** A message of the manager's that the transcript does not show yet. */
export interface Outgoing {
  meetingId: string;
  text: string;
  /** Never changes, so that the message is said once however often it is sent. */
  idempotencyKey: string;
  /** A position in the log that the message will come after. */
  after: number;
  /** Set once Earshot has stored it. */
  seq?: number;
  /** Why the last attempt failed. Unless it is `final`, the message is tried again. */
  failure?: { message: string; final: boolean };
}

/** Every meeting's outgoing messages, in the order they were written. */
export const outbox = new Stored<Outgoing[]>('outbox', []);

/** What is in a meeting's message box. */
export const draftOf = (meetingId: string): Stored<string> => new Stored(`composing:${meetingId}`, '');

/** The meetings whose messages are being sent. */
const sending = new Set<string>();

const firstUnsent = (meetingId: string): Outgoing | undefined =>
  outbox.get().find((one) => one.meetingId === meetingId && one.seq === undefined);

function amend({ idempotencyKey }: Outgoing, changes: Partial<Outgoing>): void {
  outbox.update((all) => all.map((one) => (one.idempotencyKey === idempotencyKey ? { ...one, ...changes } : one)));
}

/** Sends one message at a time. One that Earshot refuses holds back the later ones until the manager deals with it. */
async function sendInOrder(meetingId: string): Promise<void> {
  if (sending.has(meetingId)) return;
  sending.add(meetingId);
  for (let next = firstUnsent(meetingId); next && !next.failure?.final; next = firstUnsent(meetingId)) {
    const { text, idempotencyKey } = next;
    try {
      const { seq } = await write<{ seq: number }>('POST', meetingApi(meetingId, '/messages'), {
        text,
        idempotencyKey,
      });
      amend(next, { seq, failure: undefined });
      const following = firstUnsent(meetingId);
      if (following) amend(following, { after: Math.max(seq, following.after) });
    } catch (error) {
      const { message, passing, status } = error as ApiError;
      amend(next, {
        failure: { message: status === 0 ? 'Earshot can’t be reached.' : asSentence(message), final: !passing },
      });
      if (passing) await sleep(RETRY_MS);
    }
  }
  sending.delete(meetingId);
}

export function send(meetingId: string, text: string, after: number): void {
  outbox.update((all) => [...all, { meetingId, text, after, idempotencyKey: randomKey() }]);
  void sendInOrder(meetingId);
}

export function sendAgain(outgoing: Outgoing): void {
  amend(outgoing, { failure: undefined });
  void sendInOrder(outgoing.meetingId);
}

export function removeFromOutbox({ meetingId, idempotencyKey }: Outgoing): void {
  outbox.update((all) => all.filter((one) => one.idempotencyKey !== idempotencyKey));
  void sendInOrder(meetingId);
}

/** Goes on with what a reload interrupted. */
export function resumeSending(): void {
  for (const { meetingId } of outbox.get()) void sendInOrder(meetingId);
}
