import { randomBytes } from 'node:crypto';
import type { Vault } from '../../base/crypto.ts';
import { randomId } from '../../base/ids.ts';
import { ignoring } from '../../events/refusals.ts';
import type { Inspection } from '../../events/subscriptions/inspection.ts';
import { toTarget } from '../../outbound/address-guard.ts';
import { SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { Refused } from '../refusals.ts';
import { appendTest, collectNeeds, deleteStream, removeAddress, setAddress, stopCollecting } from './commands.ts';
import { NOTIFICATIONS, notificationsOf, SHARD_NEEDS, shardNeedsOf } from './streams.ts';
import type { NotifyAddress } from './types.ts';

const { subscription: SUBSCRIPTION } = NOTIFICATIONS;

/** The one address at which a user hears of their meetings' needs. */
export class Notifications {
  constructor(
    private readonly context: MeetingContext,
    private readonly inspection: Inspection,
    private readonly vault: Vault,
    private readonly trustedOrigins: string[],
  ) {}

  /** Also returns the secret that signs each request. */
  async set(user: string, url: string): Promise<NotifyAddress & { secret: string }> {
    const { runner, capacity } = this.context;
    const { href } = toTarget(url, this.trustedOrigins);
    await capacity.admit(href);
    const stream = notificationsOf(user);
    // The shards go first, so that an address that is set never misses one's needs.
    await this.collect(user);

    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const subscription = {
      id: SUBSCRIPTION,
      lane: randomId(10),
      stream,
      follower: user,
      name: NOTIFICATIONS.event,
      kind: 'notify',
      url: href,
      sealedSecret: this.vault.seal(secret),
      secretTag: this.vault.tag('secret', secret),
      equalIds: true,
    };
    const { result } = await setAddress(runner, { stream, user, subscription });
    // A `remove` that runs at the same time may have stopped them since.
    await this.collect(user);
    return { ...(await this.describe(user)), secret: this.vault.unseal(result.sealedSecret) };
  }

  async describe(user: string): Promise<NotifyAddress> {
    const listed = await this.inspection.list(user, notificationsOf(user)).catch(ignoring('no_stream'));
    return listed?.subscriptions[0] ?? { origin: null };
  }

  async remove(user: string): Promise<void> {
    const { runner } = this.context;
    await removeAddress(runner, { stream: notificationsOf(user), user, subscription: SUBSCRIPTION });
    await Promise.all(SHARDS.map((shard) => stopCollecting(runner, { stream: shardNeedsOf(user, shard), user })));
    // A `set` that ran at the same time has the last word.
    if ((await this.describe(user)).origin !== null) await this.collect(user);
  }

  /** `seq` is what its attempts are listed under. */
  async test(user: string): Promise<{ seq: number }> {
    const stream = notificationsOf(user);
    return (await appendTest(this.context.runner, { stream, user, subscription: SUBSCRIPTION })).result;
  }

  /** The first arguments of `Inspection`'s methods, for a user who has an address. */
  async locate(user: string): Promise<[manager: string, stream: string, subscription: string]> {
    if ((await this.describe(user)).origin === null) throw new Refused('no_notify_address');
    return [user, notificationsOf(user), SUBSCRIPTION];
  }

  /** Deletes all that is stored for a removed user. Repeating it changes nothing. */
  async clear(user: string): Promise<void> {
    const streams = [notificationsOf(user), ...SHARDS.map((shard) => shardNeedsOf(user, shard))];
    await Promise.all(streams.map((stream) => deleteStream(this.context.runner, { stream, user })));
  }

  private async collect(user: string): Promise<void> {
    const forwarding = { user, name: SHARD_NEEDS.event, destination: notificationsOf(user) };
    await Promise.all(
      SHARDS.map((shard) => collectNeeds(this.context.runner, { stream: shardNeedsOf(user, shard), ...forwarding })),
    );
  }
}
