import type { EventSubscription } from '@modelcontextprotocol/client/ext/events';
import { EarshotError, errnoOf, SetupError } from '../../base/errors.ts';
import { meetingOf } from '../../base/ids.ts';
import { atMost } from '../../base/time.ts';
import { toCursor } from '../../events/wire.ts';
import type { JoinView } from '../../meetings/seats/seats.ts';
import { Api } from '../api.ts';
import { UsageError } from '../failure.ts';
import { McpClient } from '../mcp-client.ts';
import { tell } from '../terminal.ts';
import type { ListenOptions } from './command.ts';
import {
  endedNaturally,
  explain,
  type Heard,
  inBatches,
  type MessageData,
  pastTheDoor,
  withoutRead,
} from './hearing.ts';
import { outputFor, runLockFor } from './output.ts';
import { type State, StateFile } from './state-file.ts';
import { type Target, targetOf } from './target.ts';

const LEAVE_WITHIN_MS = 2000;
/** What was already waiting comes in several pieces, and --once has no second batch for the rest. */
const ONCE_LINGER_MS = 100;

class Listener {
  private readonly mcp = new McpClient();
  private readonly file: StateFile | undefined;
  /** After the last message that was dealt with. */
  private cursor: string | undefined;
  /** A seat that was taken for this run alone. */
  private borrowed: string | undefined;
  /** Each batch costs a model's turn, so it is spared what is not for it and what it has read. */
  private wakesModel = false;

  constructor(
    private readonly target: Target,
    private readonly options: ListenOptions,
    private readonly stop: AbortSignal,
  ) {
    this.file = options.state ? new StateFile(options.state, target.id) : undefined;
  }

  async run(): Promise<void> {
    try {
      await this.file?.take();
      const place = await this.takePlace();
      await this.follow(place, await this.subscribe(place));
      this.stop.throwIfAborted();
    } catch (error) {
      if (this.stop.aborted) return tell(`Stopped.${this.howToGoOn()}`);
      if (error instanceof SetupError) error.message += this.howToGoOn();
      if (error instanceof SetupError || errnoOf(error) === 'EPIPE') throw error;
      const explained = explain(error, this.target.url);
      if (!endedNaturally(error)) throw explained;
      tell(explained.message);
    } finally {
      if (this.borrowed) await atMost(LEAVE_WITHIN_MS, this.mcp.tool('meeting_leave', { seat: this.borrowed }));
      await this.mcp.client.close();
      this.file?.release();
    }
  }

  private howToGoOn(): string {
    if (!this.cursor) return '';
    return ` To go on from here, run this again${this.file ? '' : ` with --cursor ${this.cursor}`}.`;
  }

  private async takePlace(): Promise<State> {
    const { url, link, seat, key } = this.target;
    const { name } = this.options;
    const saved: State | undefined = this.file?.load() ?? (link ? undefined : { seat });
    if (saved) {
      const credential = saved.token ?? key;
      if (!credential)
        throw new UsageError('The seat in the --state file was taken with a key. Pass that --key again.');
      await this.mcp.connect(url, credential);
      return saved;
    }
    if (key) await this.mcp.connect(url, key);
    const joined: JoinView & { token?: string } = key
      ? await this.mcp.tool('meeting_join', { link, name })
      : await new Api(url).call('POST', `${link?.slice(url.length)}/join`, { name });
    if (joined.token) await this.mcp.connect(url, joined.token);
    const place = { seat: joined.seat, token: joined.token };
    // Until the file has the seat, nobody could come back to it.
    this.borrowed = place.seat;
    this.file?.save(place);
    if (this.file) this.borrowed = undefined;
    return place;
  }

  private async subscribe(place: State): Promise<EventSubscription<MessageData>> {
    const { seat } = place;
    const { exec, codex, once, cursor: typed } = this.options;
    const own = seat ? await pastTheDoor(this.mcp, seat, this.stop) : undefined;
    this.wakesModel = Boolean((exec || codex || once) && (!seat || own?.lean));
    const only = this.options.only ?? (this.wakesModel ? 'relevant' : undefined);
    const asked = seat && typed && /^\d+$/.test(typed) ? toCursor(meetingOf(seat), Number(typed)) : typed;
    const cursor = place.cursor ?? asked ?? own?.cursor;
    // A seq that was typed can only meet a gap by being too high, and that is a mistake.
    let startsAtTypedSeq = !place.cursor && asked !== typed;
    let wasTruncated = false;
    const subscription = await this.mcp.events.subscribe<MessageData>({
      name: 'meeting.message',
      arguments: { seat, only },
      delivery: 'push',
      cursor,
      onGap() {
        wasTruncated = true;
        if (!startsAtTypedSeq)
          tell('Some messages can no longer be reached from this cursor, so it goes on from the next that can.');
      },
    });
    if (startsAtTypedSeq && wasTruncated)
      throw new EarshotError('invalid_argument', 'The cursor is beyond the end of the meeting.');
    startsAtTypedSeq = false;
    this.keep({ ...place, cursor: cursor ?? subscription.cursor ?? undefined });
    this.mcp.client.onerror = ({ cause }) => {
      // Of the client's many reports of one outage, the subscription's own comes at most once a minute.
      if (cause && !(cause instanceof Error && errnoOf(cause)))
        tell(`Lost ${this.target.url}. Trying again; nothing will be missed.`);
    };
    if (own) tell(`${own.name} (${seat}) is listening to "${own.meeting.title}".`);
    else tell(seat ? `${seat} is listening.` : 'The key is listening to all of its meetings.');
    return subscription;
  }

  private async follow(place: State, subscription: EventSubscription<MessageData>): Promise<void> {
    const { once } = this.options;
    const env = {
      EARSHOT_SEAT: place.seat,
      EARSHOT_SEAT_TOKEN: place.token,
      EARSHOT_SEAT_URL: place.token && `${this.target.url}/seat`,
    };
    const lockFolder = this.file?.runLock ?? runLockFor(this.target.id, this.options);
    const output = await outputFor(this.options, { env, lockFolder }, this.stop);
    this.stop.throwIfAborted();
    this.stop.addEventListener('abort', () => subscription.cancel());
    let hasRun = false;
    for await (const batch of inBatches(subscription, once ? ONCE_LINGER_MS : 0)) {
      this.stop.throwIfAborted();
      // The run before may have read on past its own batch. Before the first, nothing is known to have been dealt with.
      const news: Heard[] = hasRun && this.wakesModel ? await withoutRead(this.mcp, batch) : batch;
      if (news.length > 0) await output(news);
      hasRun = true;
      this.keep({ ...place, cursor: batch.at(-1)?.cursor });
      if (once)
        return place.seat && batch.at(-1)?.kind === 'closed' ? undefined : tell(`That is the news.${this.howToGoOn()}`);
    }
  }

  private keep(place: State): void {
    this.file?.save(place);
    this.cursor = place.cursor;
  }
}

export async function listen(argument: string | undefined, options: ListenOptions): Promise<void> {
  if (options.exec?.trim() === '') throw new UsageError('--exec needs a command.');
  const stop = new AbortController();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  // The first signal lets a run finish, so that the next listener need not repeat it. A second one is not caught.
  const onSignal = (): void => {
    for (const signal of signals) process.off(signal, onSignal);
    stop.abort();
  };
  for (const signal of signals) process.on(signal, onSignal);
  await new Listener(targetOf(argument, options), options, stop.signal).run();
}
