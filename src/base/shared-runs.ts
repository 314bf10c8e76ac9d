/**
 * Runs one piece of work at a time for each key. Callers that arrive during a run share the next one, so each gets a
 * result that is newer than its call, and no number of callers costs more than two runs.
 */
export class SharedRuns<Result> {
  private readonly runs = new Map<string, { current: Promise<Result>; next?: Promise<Result> }>();

  run(key: string, work: () => Promise<Result>): Promise<Result> {
    const running = this.runs.get(key);
    if (!running) return this.start(key, work);
    const startNext = (): Promise<Result> => this.start(key, work);
    running.next ??= running.current.then(startNext, startNext);
    return running.next;
  }

  private start(key: string, work: () => Promise<Result>): Promise<Result> {
    const current = work().finally(() => {
      if (!this.runs.get(key)?.next) this.runs.delete(key);
    });
    this.runs.set(key, { current });
    return current;
  }
}
