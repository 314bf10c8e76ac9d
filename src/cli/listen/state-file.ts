import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { errnoOf, messageOf, SetupError } from '../../base/errors.ts';
import { LockableFolder } from '../../base/lockable-folder.ts';

const stateSchema = z.object({
  /** The link, seat or inbox that was listened to. A link has its server's address, so a token goes nowhere else. */
  target: z.string(),
  /** Absent for an inbox. */
  seat: z.string().optional(),
  token: z.string().optional(),
  cursor: z.string().optional(),
});

export type State = Omit<z.output<typeof stateSchema>, 'target'>;

/** Where a listener keeps its place between runs. */
export class StateFile {
  /** Held by a run of the command, which may outlive its listener. */
  readonly runLock: string;
  private readonly path: string;
  private listenerLock: LockableFolder | undefined;

  constructor(
    path: string,
    private readonly target: string,
  ) {
    this.path = existsSync(path) ? realpathSync(path) : path;
    this.runLock = join(`${this.path}.locks`, 'run');
  }

  /** Makes this listener the file's only one, until it releases the file or dies. */
  async take(): Promise<void> {
    this.listenerLock = new LockableFolder(join(`${this.path}.locks`, 'listener'), '--state');
    if (await this.listenerLock.tryLock()) return;
    throw new SetupError(`Another listener is using ${this.path}. Stop it, or give this one its own --state file.`);
  }

  release(): void {
    this.listenerLock?.release();
  }

  load(): State | undefined {
    let state: z.output<typeof stateSchema>;
    try {
      const text = readFileSync(this.path, 'utf8');
      if (text.trim() === '') return undefined;
      state = stateSchema.parse(JSON.parse(text));
    } catch (error) {
      if (errnoOf(error) === 'ENOENT') return undefined;
      const cause = errnoOf(error) ? messageOf(error) : 'it is not a file that "earshot listen" wrote';
      throw new SetupError(`Cannot use ${this.path} for --state: ${cause}.`);
    }
    if (state.target === this.target) return state;
    throw new SetupError(
      `${this.path} keeps the place of another link or seat, or of another key. Give each its own --state file.`,
    );
  }

  /** Whole or not at all, and private, since it may hold a seat token. */
  save({ seat, token, cursor }: State): void {
    const draft = `${this.path}.${process.pid}`;
    try {
      writeFileSync(draft, `${JSON.stringify({ target: this.target, seat, token, cursor })}\n`, {
        mode: 0o600,
        flush: true,
      });
      renameSync(draft, this.path);
    } catch (error) {
      throw new SetupError(`Cannot write ${this.path} for --state: ${messageOf(error)}.`);
    }
  }
}
