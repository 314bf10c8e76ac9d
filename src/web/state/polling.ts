import { useEffect, useState } from 'preact/hooks';
import { type ApiError, read, stale } from './api.ts';

export const RETRY_MS = 1500;
export const HIDDEN_POLL_MS = 15_000;
/** However fast a meeting moves, nothing is read again sooner than this. */
const SHORTEST_GAP_MS = 200;

document.addEventListener('visibilitychange', () => stale.tell());
addEventListener('online', () => stale.tell());

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits so long, or until what is on screen turns stale. */
export function rest(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(wake, ms);
    const stopListening = stale.listen(wake);
  });
}

/** Runs `work` with a signal that ends it when the component goes or `inputs` change. */
export function useWork(work: (signal: AbortSignal) => Promise<unknown>, inputs: unknown[]): void {
  useEffect(() => {
    const controller = new AbortController();
    void work(controller.signal);
    return () => controller.abort();
  }, inputs);
}

interface Polled<Data> {
  /** The last good answer, which stays while later reads fail. */
  data?: Data;
  error?: ApiError;
}

/** Keeps an answer fresh: on a timer, and at once after any write. Without a path it reads nothing. */
export function usePolled<Data>(path: string | undefined, everyMs: number): Polled<Data> {
  const [state, setState] = useState<Polled<Data>>({});
  useWork(
    async (signal) => {
      while (path && !signal.aborted) {
        // Started before the read, so that a write during it is not missed.
        const due = Promise.all([rest(document.hidden ? HIDDEN_POLL_MS : everyMs), sleep(SHORTEST_GAP_MS)]);
        const answer: Polled<Data> = await read<Data>(path, signal).then(
          (data) => ({ data }),
          (error) => ({ error }),
        );
        if (!signal.aborted) setState(({ data }) => ({ data, ...answer }));
        await (answer.error?.passing ? rest(RETRY_MS) : due);
      }
    },
    [path, everyMs],
  );
  return state;
}

/** Reads once, and again whenever `version` changes. For details that the screen can do without. */
export function useDetail<Data>(path: string, version?: unknown): Data | undefined {
  const [data, setData] = useState<Data>();
  useWork((signal) => read<Data>(path, signal).then(setData, () => {}), [path, version]);
  return data;
}
