import { type ApiError, meetingApi, write } from './api.ts';
import { RETRY_MS, sleep } from './polling.ts';
import { changed, randomKey, Stored, StoredList } from './stored.ts';
import { asSentence } from './wording.ts';

/** An order that has waited this long in a closed tab may no longer be meant. */
const STILL_MEANT_MS = 60 * 60_000;

/** How a message is said. */
export interface Manner {
  replyTo?: { seq: number; from: string };
  quiet?: boolean;
}

/** A message of the manager's that the transcript does not show yet. */
export interface Outgoing extends Manner {
  meetingId: string;
  text: string;
  /** Never changes, so that the message is said once however often it is sent. */
  idempotencyKey: string;
  /** Later for each message, so it gives their order. */
  writtenAt: number;
  /** A position in the log that the message will come after. */
  after: number;
  /** Set once Earshot has stored it. */
  seq?: number;
  /** Why the last attempt failed. Unless it is `final`, the message is tried again. */
  failure?: { message: string; final: boolean };
}

const stored = new StoredList<Outgoing>('outbox');

/** Every meeting's outgoing messages, in the order they were written. */
export const outbox = { key: stored.key, get: () => stored.get().sort((a, b) => a.writtenAt - b.writtenAt) };

/** What is in a meeting's message box. */
export const draftOf = (meetingId: string): Stored<string> => new Stored(`composing:${meetingId}`, '');
export const mannerOf = (meetingId: string): Stored<Manner> => new Stored(`manner:${meetingId}`, {});

/** The meetings whose messages are being sent. */
const sending = new Set<string>();

const firstUnsent = (meetingId: string): Outgoing | undefined =>
  outbox.get().find((one) => one.meetingId === meetingId && one.seq === undefined);

function amend({ idempotencyKey }: Outgoing, changes: Partial<Outgoing>): void {
  stored.item(idempotencyKey).update((one) => one && { ...one, ...changes });
}

/** Sends one message at a time. One that Earshot refuses holds back the later ones until the manager deals with it. */
async function sendInOrder(meetingId: string): Promise<void> {
  if (sending.has(meetingId)) return;
  sending.add(meetingId);
  for (let next = firstUnsent(meetingId); next && !next.failure?.final; next = firstUnsent(meetingId)) {
    const { text, replyTo, quiet, idempotencyKey } = next;
    try {
      const { seq } = await write<{ seq: number }>('POST', meetingApi(meetingId, '/messages'), {
        text,
        replyTo: replyTo?.seq,
        quiet,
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

export function send(meetingId: string, text: string, manner: Manner, after: number): void {
  const idempotencyKey = randomKey();
  const writtenAt = Math.max(Date.now(), (outbox.get().at(-1)?.writtenAt ?? 0) + 1);
  stored.item(idempotencyKey).set({ meetingId, text, ...manner, after, idempotencyKey, writtenAt });
  void sendInOrder(meetingId);
}

export function sendAgain(outgoing: Outgoing): void {
  amend(outgoing, { failure: undefined });
  void sendInOrder(outgoing.meetingId);
}

export function removeFromOutbox({ meetingId, idempotencyKey }: Outgoing): void {
  stored.item(idempotencyKey).clear();
  void sendInOrder(meetingId);
}

/**
 * Goes on with what a reload or a closed tab interrupted, and helps with what other tabs write, since they may close at
 * any moment. Returns the function that stops this.
 */
export function resumeSending(): () => void {
  for (const one of outbox.get()) {
    if (one.seq === undefined && !one.failure?.final && one.writtenAt < Date.now() - STILL_MEANT_MS)
      amend(one, { failure: { message: 'You wrote it over an hour ago, so it waits for you.', final: true } });
  }
  const sendAll = (): void => {
    for (const { meetingId } of outbox.get()) void sendInOrder(meetingId);
  };
  sendAll();
  return changed.listen((key) => key.startsWith(outbox.key) && sendAll());
}
