import { errorFields, type Log } from './log.ts';

/** Stops what was started, in reverse. */
export class Teardown {
  private readonly steps: (() => unknown)[] = [];

  constructor(private readonly log: Log) {}

  add(step: () => unknown): void {
    this.steps.push(step);
  }

  async run(): Promise<void> {
    for (const step of this.steps.splice(0).reverse()) {
      try {
        await step();
      } catch (error) {
        this.log.error(errorFields(error), 'a part failed to stop');
      }
    }
  }
}
