import { useRef, useState } from 'preact/hooks';
import { type ApiError, meetingApi, read, stale } from '../state/api.ts';
import { HIDDEN_POLL_MS, RETRY_MS, rest, sleep, useWork } from '../state/polling.ts';
import type { TranscriptPage } from '../types.ts';
import { type Stretch, withEarlier, withLater, withNews } from './stretch.ts';

const HOLD_SECONDS = 25;
/** Messages that come faster than this are drawn together. */
const BATCH_MS = 100;

/** Where to open the transcript: at a `seq`, or without one at its end. Each new object opens it again. */
export interface Opening {
  seq?: number;
}

interface Messages {
  /** Unset until the first page has come. */
  stretch?: Stretch;
  /** The opening that `stretch` answers. */
  opened?: Opening;
  loadEarlier(): Promise<void>;
  loadLater(): Promise<void>;
}

type ReadPage = (query: string, signal?: AbortSignal, holdMs?: number) => Promise<TranscriptPage>;

async function open(readPage: ReadPage, { seq }: Opening, signal: AbortSignal): Promise<Stretch> {
  const earlier = await readPage(`before=${seq ?? Number.MAX_SAFE_INTEGER}`, signal);
  const stretch = { messages: earlier.messages, after: earlier.after, hasEarlier: earlier.hasMore, hasLater: false };
  return seq === undefined ? stretch : withLater(stretch, await readPage(`after=${earlier.after}`, signal));
}

async function awaitNews(readPage: ReadPage, after: number, signal: AbortSignal): Promise<TranscriptPage> {
  // A browser allows six connections to a host, so tabs in the background hold none.
  if (document.hidden) await rest(HIDDEN_POLL_MS);
  const seconds = document.hidden ? 0 : HOLD_SECONDS;
  // A held request would keep its connection in a hidden tab, and may be dead once the network is back.
  const held = new AbortController();
  const release = (): void => held.abort();
  const current = AbortSignal.any([signal, held.signal]);
  document.addEventListener('visibilitychange', () => document.hidden && release(), { signal: current });
  addEventListener('online', release, { signal: current });
  return readPage(`after=${after}&timeoutSeconds=${seconds}`, current, seconds * 1000).finally(release);
}

/** Holds a few pages around the reader, so a meeting's length costs nothing, and follows the log from the last. */
export function useMessages(meetingId: string, opening: Opening, isAtEnd: () => boolean): Messages {
  const [shown, setShown] = useState<{ stretch?: Stretch; opened?: Opening }>({});
  const latest = useRef<Stretch>(undefined);
  const loading = useRef(false);
  const readPage: ReadPage = (query, ...more) => read(meetingApi(meetingId, `/messages?seats=true&${query}`), ...more);
  const show = (stretch: Stretch, opened?: Opening): void => {
    latest.current = stretch;
    setShown((last) => ({ stretch, opened: opened ?? last.opened }));
  };

  /** Returns whether the transcript has to be opened again at its end. */
  const follow = async (signal: AbortSignal): Promise<boolean> => {
    const { after, hasLater } = latest.current as Stretch;
    const page = hasLater ? undefined : await awaitNews(readPage, after, signal);
    const stretch = latest.current as Stretch;
    if (!page || page.after === after || stretch.after !== after || signal.aborted) return false;
    stale.tell();
    if (page.hasMore && isAtEnd()) return true;
    show(withNews(stretch, page, isAtEnd()));
    return false;
  };

  useWork(
    async (signal) => {
      let toOpen: Opening | undefined = opening;
      while (!signal.aborted) {
        try {
          if (toOpen) {
            const stretch = await open(readPage, toOpen, signal);
            if (!signal.aborted) show(stretch, toOpen);
            toOpen = undefined;
          } else if (await follow(signal)) toOpen = {};
          else await sleep(BATCH_MS);
        } catch (error) {
          // A refused position means that the log is shorter than it was, as after restoring a backup.
          if ((error as ApiError).status === 400) toOpen = {};
          await rest(RETRY_MS);
        }
      }
    },
    [opening],
  );

  /** Reads the page that `queryOf` names, and drops it if by then it no longer touches the stretch. */
  const extend = async (queryOf: (stretch: Stretch) => string | false, join: typeof withLater): Promise<void> => {
    const query = latest.current && queryOf(latest.current);
    if (!query || loading.current) return;
    loading.current = true;
    const page = await readPage(query).finally(() => {
      loading.current = false;
    });
    if (latest.current && queryOf(latest.current) === query) show(join(latest.current, page));
  };

  return {
    ...shown,
    loadEarlier: () => extend(({ hasEarlier, messages }) => hasEarlier && `before=${messages[0]?.seq}`, withEarlier),
    loadLater: () => extend(({ hasLater, after }) => hasLater && `after=${after}`, withLater),
  };
}
