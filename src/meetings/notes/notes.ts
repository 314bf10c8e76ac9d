import { EarshotError } from '../../base/errors.ts';
import { inBinaryUnits, LIMITS } from '../../base/limits.ts';
import { isoOrNull } from '../../base/time.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import type { Speaker } from '../messages/commands.ts';
import type { Agent } from '../types.ts';
import { fitNotes } from '../waiting/fitting.ts';
import type { Reader } from '../waiting/views.ts';
import { readNotes, type StoredNotes, writeNotes } from './commands.ts';
import type { NotesRequest } from './schemas.ts';
import type { NotesPage, NotesVersion } from './types.ts';

/** Carries the current page, so that the caller can merge without another call. */
class StaleNotes extends EarshotError {
  constructor(private readonly notes: NotesPage) {
    super(
      'conflict',
      `The notes are at version ${notes.version}, so nothing was changed. Merge your change into their current text and pass version=${notes.version}, or use append.`,
    );
  }

  override toJSON(): { error: ReturnType<EarshotError['toJSON']>['error'] & { notes: NotesPage } } {
    return { error: { ...super.toJSON().error, notes: this.notes } };
  }
}

const toPage = ({ text, version }: StoredNotes, { voice, resultBytes = Infinity }: Reader): NotesPage =>
  fitNotes({ text, version }, voice, resultBytes);

const toVersion = ({ text, version, by, at }: StoredNotes): NotesVersion => ({
  text,
  version,
  by: by ?? null,
  at: isoOrNull(at),
});

export class Notes {
  constructor(private readonly context: MeetingContext) {}

  /** Reads the page, or changes it if the request has a change. */
  async asAgent(agent: Agent, seat: string, request: NotesRequest, reader: Reader): Promise<NotesPage> {
    const caller = asSeat(agent, seat);
    const isRead = (request.text ?? request.append) === undefined;
    return toPage(
      isRead ? (await readNotes(this.context.runner, caller)).result : await this.write(caller, request, reader),
      reader,
    );
  }

  /** The latest version, unless one is named. */
  async read(manager: string, meeting: string, version?: number): Promise<NotesVersion> {
    return toVersion((await readNotes(this.context.runner, { meeting, manager, version })).result);
  }

  async change(manager: string, meeting: string, request: NotesRequest): Promise<NotesVersion> {
    return toVersion(await this.write({ meeting, manager }, request, { voice: 'http' }));
  }

  private async write(author: Speaker, { text, append, version }: NotesRequest, reader: Reader): Promise<StoredNotes> {
    if ((text === undefined) === (append === undefined))
      throw new EarshotError('invalid_argument', 'Pass either append, to add to the notes, or text, to replace them.');
    await this.context.capacity.admit(text ?? append ?? '');
    const { result } = await writeNotes(this.context.runner, { ...author, text, append, version });
    if (result.obstacle === 'stale') throw new StaleNotes(toPage(result, reader));
    if (result.obstacle === 'too_large') {
      throw new EarshotError(
        'too_large',
        `append: the notes would be over their limit of ${inBinaryUnits(LIMITS.notesBytes)}. Shorten the page with text and version=${result.version}.`,
      );
    }
    return result;
  }
}
