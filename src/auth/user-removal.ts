import { MINUTE_MS } from '../base/time.ts';
import type { Notifications } from '../meetings/notify/notifications.ts';
import { ignoring } from '../meetings/refusals.ts';
import type { Meetings } from '../meetings/rooms/meetings.ts';
import type { Connection } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import type { Credentials } from './credentials.ts';
import type { Users } from './users.ts';

/** So many credentials, and so many meetings, go in one step. The sweep takes the next. */
const BATCH = 200;
/** Longer than a request can take, since one that began before the removal may still make a key or a meeting. */
const KEEP_CLEARING_MS = 10 * MINUTE_MS;

/** Removes a user with all that is theirs. That spans cluster slots, so it is noted first and is safe to repeat. */
export class UserRemoval {
  constructor(
    private readonly redis: Connection,
    private readonly users: Users,
    private readonly credentials: Credentials,
    private readonly meetings: Meetings,
    private readonly notifications: Notifications,
  ) {}

  async remove(user: string): Promise<void> {
    await this.users.startRemoving(user);
    await this.clearBatch(user);
  }

  /** For the sweep: carries on with the removals and revocations that are unfinished, as after a crash. */
  async resume(): Promise<void> {
    await this.credentials.finishInterruptedRevocations();
    for (const [user, since] of Object.entries(await this.redis.hgetall(keys.removingUsers))) {
      const foundNothing = !(await this.clearBatch(user));
      if (!foundNothing || Date.now() - Number(since) < KEEP_CLEARING_MS) continue;
      await this.redis.del(keys.lastUsesOf(user));
      await this.redis.hdel(keys.removingUsers, user);
    }
  }

  /** Returns whether there was anything to clear. */
  private async clearBatch(user: string): Promise<boolean> {
    // First, so that the end of their seats is not news to them.
    await this.notifications.clear(user);
    const credentials = (await this.redis.hrandfield(keys.credentialsOf(user), BATCH)) as string[];
    await Promise.all(credentials.map((id) => this.credentials.revokeIfPresent(user, id)));
    const { meetings, hasMore } = await this.meetings.list(user, { limit: BATCH });
    for (const { id } of meetings) await this.meetings.delete(user, id).catch(ignoring('no_meeting'));
    return credentials.length > 0 || meetings.length > 0 || hasMore;
  }
}
