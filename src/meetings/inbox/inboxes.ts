import { EarshotError } from '../../base/errors.ts';
import { inboxIdOf, meetingOf } from '../../base/ids.ts';
import { SharedRuns } from '../../base/shared-runs.ts';
import { ignoring } from '../../events/refusals.ts';
import { keys, SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { Refused } from '../refusals.ts';
import { SeatList } from '../seats/seat-list.ts';
import type { Agent } from '../types.ts';
import { append, create, deleteInbox, feedFromSeats, finishOpening, register } from './commands.ts';

/** For `catch`: an inbox refuses its own credential only once that has been revoked. */
export function asRevoked(error: unknown): never {
  ignoring('no_access')(error);
  throw new Refused('revoked');
}

/** An inbox exists from its credential's first use of it until that credential is revoked. */
export class Inboxes {
  private readonly openings = new SharedRuns<void>();

  constructor(private readonly context: MeetingContext) {}

  /** Returns once every seat of the credential feeds its inbox. After the first time, that is one command. */
  async open({ credential, user }: Agent): Promise<void> {
    if (!user) throw new EarshotError('invalid_argument', 'seat: is needed with a seat token, which has no inbox.');
    if (await this.isOpen(credential, user)) return;
    await this.openings.run(credential, async () => {
      if (!(await this.isOpen(credential, user))) await this.connectSeats(credential);
    });
  }

  private async isOpen(owner: string, user: string): Promise<boolean> {
    const { result } = await create(this.context.runner, { stream: inboxIdOf(owner), owner, user }).catch(asRevoked);
    return result.open;
  }

  /** The steps are in different cluster slots. Each is safe to repeat, and the inbox counts as open only after the last. */
  private async connectSeats(owner: string): Promise<void> {
    const { runner, capacity } = this.context;
    const stream = inboxIdOf(owner);
    await capacity.admit();
    // First, so that a seat that is taken while the others are listed connects itself.
    await Promise.all(SHARDS.map((shard) => register(runner, { shard, owner, inbox: stream })));
    for (const { shard, seats } of await new SeatList(this.context).batchesOf(owner)) {
      const named = seats.map((seat) => ({ seat, meeting: meetingOf(seat) }));
      const { rows: unread } = await feedFromSeats(runner, { shard, owner, seats: named });
      await Promise.all(unread.map((nudged) => append(runner, { stream, pointers: [], nudged })));
    }
    await finishOpening(runner, { stream }).catch(asRevoked);
  }
}

/** For a credential that every shard knows as revoked, so that nothing can open its inbox again. Safe to repeat. */
export async function deleteInboxOf({ runner, redis }: MeetingContext, credential: string): Promise<void> {
  await deleteInbox(runner, { stream: inboxIdOf(credential) });
  await Promise.all(SHARDS.map((shard) => redis.del(keys.inShard(shard, 'inboxOf', credential))));
}
