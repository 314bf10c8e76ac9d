import type { CommandRunner } from '../../redis/commands.ts';
import { streamCommand } from '../command.ts';
import { toCursor } from '../wire.ts';
import { type Entry, parseEntries } from './entries.ts';

const readPage = streamCommand<{ stream: string; after: number; manager?: string }, { head: number }>(
  import.meta.url,
  'read-page',
);
const readTime = streamCommand<{ stream: string; seq: number }, { at: number }>(import.meta.url, 'read-time');

/** Reads streams' logs, for callers that have checked access already or that name the manager. */
export class Logs {
  constructor(private readonly runner: CommandRunner) {}

  /** About a page of the entries after a position, and the `seq` of the log's latest. */
  async read<Parsed = Entry>(
    stream: string,
    after: number,
    manager?: string,
  ): Promise<{ head: number; entries: Parsed[] }> {
    const { result, rows } = await readPage(this.runner, { stream, after, manager });
    return { head: result.head, entries: parseEntries<Parsed>(rows) };
  }

  async cursorAt(stream: string, position: number): Promise<string> {
    return toCursor(stream, position, (await readTime(this.runner, { stream, seq: position })).result.at);
  }
}
