import type { z } from 'zod';
import { MEETING_ID } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import type { MeetingContext } from '../context.ts';
import { Refused } from '../refusals.ts';
import type { transcriptSchema } from '../schemas.ts';
import type { MeetingDetail, Message, MessagePage } from '../types.ts';
import { deadlineIn } from '../waiting/waiting.ts';
import { type MeetingHint, toMessage } from './entries.ts';
import { unreadStretch } from './log.ts';

type ExportFormat = 'markdown' | 'jsonl';

const PAGE_CHARS = 256_000;
const EARLIER_MESSAGES = 100;
const EARLIER_STEP = 25;

/** A meeting's messages as its manager reads them. */
export class Transcript {
  constructor(private readonly context: MeetingContext) {}

  /**
   * With `before`, the latest messages below that `seq`, and `hasMore` speaks of earlier ones. Otherwise those after
   * `after`; `timeoutSeconds` holds the answer until the log grows, which a seat's coming or going does too.
   */
  async read(
    manager: string,
    id: string,
    request: z.output<typeof transcriptSchema>,
    release: Release,
  ): Promise<MessagePage> {
    const { meetingLog, wakeups, metrics } = this.context;
    const { after = 0, before, timeoutSeconds } = request;
    if (before !== undefined) return this.readEarlier(manager, id, before);
    if (!MEETING_ID.test(id)) throw new Refused('no_meeting');
    const read = async (): Promise<MessagePage> =>
      meetingLog.collect(id, await meetingLog.read(id, after, manager), PAGE_CHARS);
    if (!timeoutSeconds) return read();

    const deadline = deadlineIn(timeoutSeconds);
    const hold = async (watch: Watch): Promise<MessagePage> => {
      let page = await read();
      while (page.after === after && (await watch.next(deadline))) page = await watch.outlastingOutage(deadline, read);
      return page;
    };
    const matters = ({ type }: MeetingHint): boolean => ['message', 'participant', 'ended'].includes(type);
    return metrics.whileListening('page', wakeups.watching(id, matters, release, hold));
  }

  /** The whole meeting as it stood in `meeting`, a page at a time. */
  async *export(meeting: MeetingDetail, format: ExportFormat): AsyncGenerator<string> {
    const markdown = format === 'markdown';
    if (markdown) yield `# ${literal(meeting.title)}\n\n${meeting.agenda && `${fenced(meeting.agenda)}\n\n`}`;
    const render = markdown ? toMarkdown : (message: Message): string => `${JSON.stringify(message)}\n`;
    for (let from = 0; from < meeting.head; ) {
      const page = await this.context.meetingLog.collect(meeting.id, unreadStretch(from, meeting.head), PAGE_CHARS);
      yield page.messages.map(render).join('');
      from = page.after;
    }
  }

  private async readEarlier(manager: string, id: string, before: number): Promise<MessagePage> {
    const { head } = await this.context.meetingLog.read(id, 0, manager);
    const after = Math.max(0, Math.min(head, before - 1));
    const messages: Message[] = [];
    let from = after;
    for (let chars = 0; from > 0 && messages.length < EARLIER_MESSAGES && chars < PAGE_CHARS; ) {
      const through = from;
      from = Math.max(0, from - EARLIER_STEP);
      const entries = (await this.context.meetingLog.range(id, from, through)).filter(
        (entry) => entry.type === 'message',
      );
      for (const entry of entries) chars += entry.size;
      messages.unshift(...entries.map(toMessage));
    }
    return { messages, after, hasMore: from > 0 };
  }
}

const literal = (text: string): string => text.replace(/[\\`*_[\]<>&#|~!]/g, '\\$&');

/**
 * Text that can pass for nothing else. The fence keeps markup from rendering, and the quote marks keep a line from
 * starting like a heading in the raw file.
 */
function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [fence, ...text.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/), fence].map((line) => `> ${line}`).join('\n');
}

function toMarkdown({ role, from, at, to, text }: Message): string {
  const speaker = role === 'agent' ? `agent: ${literal(from)}` : role;
  return `### ${at} · ${speaker}${to.length > 0 ? ` → ${literal(to.join(', '))}` : ''}\n\n${fenced(text)}\n\n`;
}
