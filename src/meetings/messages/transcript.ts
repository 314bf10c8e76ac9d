import type { z } from 'zod';
import { MEETING_ID } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import type { Assignments } from '../assignments/assignments.ts';
import type { MeetingContext } from '../context.ts';
import type { Notes } from '../notes/notes.ts';
import { Refused } from '../refusals.ts';
import type { transcriptSchema } from '../schemas.ts';
import type { MeetingDetail } from '../types.ts';
import { deadlineIn } from '../waiting/waiting.ts';
import type { MeetingHint } from './entries.ts';
import { asJsonLines, asMarkdown, type ExportFormat } from './export.ts';
import { type TranscriptLine, type TranscriptPage, toLines } from './lines.ts';
import { type Overview, overviewAsJsonLines, overviewAsMarkdown } from './overview.ts';
import { Search } from './search.ts';

const PAGE_CHARS = 256_000;
const EARLIER_MESSAGES = 100;
const EARLIER_STEP = 25;

/** A meeting's messages as its manager reads them. */
export class Transcript {
  readonly search: Search;

  constructor(
    private readonly context: MeetingContext,
    private readonly notes: Notes,
    private readonly assignments: Assignments,
  ) {
    this.search = new Search(context.meetingLog);
  }

  /**
   * With `before`, the latest messages below that `seq`, and `hasMore` speaks of earlier ones. Otherwise those after
   * `after`; `timeoutSeconds` holds the answer until the log grows, which a seat's coming or going does too.
   */
  async read(
    manager: string,
    id: string,
    request: z.output<typeof transcriptSchema>,
    release: Release,
  ): Promise<TranscriptPage> {
    const { wakeups, metrics } = this.context;
    const { after = 0, before, timeoutSeconds, seats = false } = request;
    if (before !== undefined) return this.readEarlier(manager, id, before, seats);
    if (!MEETING_ID.test(id)) throw new Refused('no_meeting');
    const read = (): Promise<TranscriptPage> => this.readLater(manager, id, after, seats);
    if (!timeoutSeconds) return read();

    const deadline = deadlineIn(timeoutSeconds);
    const hold = async (watch: Watch): Promise<TranscriptPage> => {
      let page = await read();
      while (page.after === after && (await watch.next(deadline))) page = await watch.outlastingOutage(deadline, read);
      return page;
    };
    const matters = ({ type }: MeetingHint): boolean => ['message', 'participant', 'ended'].includes(type);
    return metrics.whileListening('page', wakeups.watching(id, matters, release, hold));
  }

  /**
   * The whole meeting as it stood in `meeting`, a page at a time. Markdown has everything. JSON Lines has only messages
   * unless more is asked for, since programs read each line as one.
   */
  async *export(
    manager: string,
    meeting: MeetingDetail,
    format: ExportFormat,
    asked: { seats?: boolean; overview?: boolean },
  ): AsyncGenerator<string> {
    if (format === 'markdown') {
      yield* overviewAsMarkdown(meeting, await this.overview(manager, meeting.id));
      yield* asMarkdown(this.pages(manager, meeting, true));
    } else {
      if (asked.overview) yield* overviewAsJsonLines(meeting, await this.overview(manager, meeting.id));
      yield* asJsonLines(this.pages(manager, meeting, asked.seats ?? false));
    }
  }

  private async overview(manager: string, id: string): Promise<Overview> {
    return { notes: await this.notes.read(manager, id), assignments: this.assignments.pages(manager, id) };
  }

  private async *pages(manager: string, { id, head }: MeetingDetail, seats: boolean): AsyncGenerator<TranscriptLine[]> {
    for (let after = 0; after < head; ) {
      const page = await this.readLater(manager, id, after, seats);
      // The store has been put back to an earlier state.
      if (page.after === after) throw new Refused('beyond_log');
      yield page.messages.filter(({ seq }) => seq <= head);
      after = page.after;
    }
  }

  private async readLater(manager: string, id: string, from: number, seats: boolean): Promise<TranscriptPage> {
    const page: TranscriptPage = { messages: [], after: from, hasMore: true };
    for (let chars = 0; page.hasMore && (chars < PAGE_CHARS || page.messages.length === 0); ) {
      const { head, through, entries } = await this.context.meetingLog.read(id, page.after, manager);
      for (const entry of entries) chars += entry.size;
      page.messages.push(...toLines(entries, seats));
      page.after = through;
      page.hasMore = entries.length > 0 && page.after < head;
    }
    return page;
  }

  private async readEarlier(manager: string, id: string, before: number, seats: boolean): Promise<TranscriptPage> {
    const { head } = await this.context.meetingLog.read(id, 0, manager);
    const after = Math.max(0, Math.min(head, before - 1));
    const messages: TranscriptLine[] = [];
    let from = after;
    for (let chars = 0; from > 0 && messages.length < EARLIER_MESSAGES && chars < PAGE_CHARS; ) {
      const through = from;
      from = Math.max(0, from - EARLIER_STEP);
      const entries = await this.context.meetingLog.range(id, from, through);
      for (const entry of entries) chars += entry.size;
      messages.unshift(...toLines(entries, seats));
    }
    return { messages, after, hasMore: from > 0 };
  }
}
