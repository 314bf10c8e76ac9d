import { useRef, useState } from 'preact/hooks';
import { type ApiError, meetingApi, read, stale } from '../state/api.ts';
import { HIDDEN_POLL_MS, RETRY_MS, rest, sleep, useWork } from '../state/polling.ts';
import type { Message, MessagePage } from '../types.ts';

const HOLD_SECONDS = 25;
/** Messages that come faster than this are drawn together. */
const BATCH_MS = 100;
/** A reader who stays at the end keeps this many, however long the meeting runs. */
const KEPT = 300;

/** An unbroken run of messages that reaches to the end of the log. */
interface Stretch {
  messages: Message[];
  hasEarlier: boolean;
  /** The newest message, if it came while the room was open. */
  news?: Message;
}

interface Messages extends Partial<Stretch> {
  loadEarlier(): Promise<void>;
}

function extended(stretch: Stretch, newer: Message[], trim: boolean): Stretch {
  const all = [...stretch.messages, ...newer];
  const messages = trim ? all.slice(-KEPT) : all;
  return { messages, hasEarlier: stretch.hasEarlier || messages.length < all.length, news: newer.at(-1) };
}

/** Opens at the latest page, so a meeting's length costs nothing, and follows the log from there. */
export function useMessages(meetingId: string, isAtEnd: () => boolean): Messages {
  const [stretch, setStretch] = useState<Stretch>();
  const loading = useRef(false);
  const piledUp = useRef(0);
  const path = meetingApi(meetingId, '/messages');

  const open = async (signal: AbortSignal): Promise<number> => {
    const page = await read<MessagePage>(`${path}?before=${Number.MAX_SAFE_INTEGER}`, signal);
    piledUp.current = 0;
    setStretch({ messages: page.messages, hasEarlier: page.hasMore });
    return page.after;
  };

  const follow = async (after: number, signal: AbortSignal): Promise<number> => {
    // A browser allows six connections to a host, so tabs in the background hold none.
    if (document.hidden) await rest(HIDDEN_POLL_MS);
    const seconds = document.hidden ? 0 : HOLD_SECONDS;
    const page = await read<MessagePage>(`${path}?after=${after}&timeoutSeconds=${seconds}`, signal, seconds * 1000);
    if (page.after !== after) stale.tell();
    piledUp.current = (isAtEnd() ? 0 : piledUp.current) + page.messages.length;
    if (page.hasMore || piledUp.current > KEPT) {
      // Too far behind to draw it all: skip to the latest page, but not from under a reader who scrolled back.
      while (!isAtEnd() && !signal.aborted) await sleep(BATCH_MS);
      return open(signal);
    }
    if (page.messages.length > 0) setStretch((known) => known && extended(known, page.messages, isAtEnd()));
    await sleep(BATCH_MS);
    return page.after;
  };

  useWork(
    async (signal) => {
      let after: number | undefined;
      while (!signal.aborted) {
        // A held request would keep its connection in a hidden tab, and may be dead once the network is back.
        const held = new AbortController();
        const release = (): void => held.abort();
        const current = AbortSignal.any([signal, held.signal]);
        document.addEventListener('visibilitychange', () => document.hidden && release(), { signal: current });
        addEventListener('online', release, { signal: current });
        try {
          after = await (after === undefined ? open(current) : follow(after, current));
        } catch (error) {
          // A refused position means that the log is shorter than it was, as after restoring a backup.
          if (!(error as ApiError).passing) after = undefined;
          if (!current.aborted) await rest(RETRY_MS);
        }
        release();
      }
    },
    [path],
  );

  const loadEarlier = async (): Promise<void> => {
    const first = stretch?.messages[0];
    if (!first || !stretch.hasEarlier || loading.current) return;
    loading.current = true;
    const page = await read<MessagePage>(`${path}?before=${first.seq}`).finally(() => {
      loading.current = false;
    });
    // If the stretch was trimmed meanwhile, this page no longer touches it.
    setStretch((known) =>
      known?.messages[0] === first
        ? { ...known, messages: [...page.messages, ...known.messages], hasEarlier: page.hasMore }
        : known,
    );
  };

  return { ...stretch, loadEarlier };
}
