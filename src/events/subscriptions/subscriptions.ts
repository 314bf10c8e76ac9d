import { stringify as canonicalJson } from 'safe-stable-stringify';
import { now } from '../../base/clock.ts';
import type { Vault } from '../../base/crypto.ts';
import { randomId } from '../../base/ids.ts';
import { clamp, DAY_MS, isoOrNull, MINUTE_MS } from '../../base/time.ts';
import { toTarget } from '../../outbound/address-guard.ts';
import type { Capacity } from '../../redis/capacity.ts';
import type { CommandRunner, Reply } from '../../redis/commands.ts';
import { parseProgress } from '../delivery/progress.ts';
import { checkSecret } from '../delivery/signing.ts';
import type { Interest, StreamKinds } from '../stream-kinds.ts';
import { toCursor } from '../wire.ts';
import type { Challenger } from './challenge.ts';
import { type Subscribed, subscribe, unsubscribe } from './commands.ts';
import { type Leftovers, leftBy } from './earlier-life.ts';
import { deliveryStatus } from './health.ts';
import { explainedBy, type StartRequest, startOf } from './requests.ts';
import type { DeliveryStatus, Wire } from './types.ts';

/** Who subscribes: a credential, and its user unless it is a guest's. */
interface Subscriber {
  credential: string;
  user?: string;
}

/** With the credential, what identifies a subscription. */
interface SubscriptionKey {
  interest: Interest;
  arguments: object;
  url: string;
}

interface SubscribeRequest extends SubscriptionKey, StartRequest {
  secret: string;
  ttlMs?: number | null;
  wire: Wire;
}

interface SubscribeResult {
  id: string;
  refreshBefore: string | null;
  cursor: string | null;
  truncated: boolean;
  deliveryStatus: DeliveryStatus;
}

const TTL_MS = { least: 5000, usual: 7 * DAY_MS, most: 30 * DAY_MS };
const BOTH_SECRETS_MS = 5 * MINUTE_MS;

export class Subscriptions {
  constructor(
    private readonly runner: CommandRunner,
    private readonly streamKinds: StreamKinds,
    private readonly challenger: Challenger,
    private readonly vault: Vault,
    private readonly capacity: Capacity,
    private readonly trustedOrigins: string[],
  ) {}

  /** A refresh is one command. A new subscription is checked, then challenged, and only then stored. */
  async subscribe({ credential: owner, user }: Subscriber, request: SubscribeRequest): Promise<SubscribeResult> {
    const { interest, ttlMs = TTL_MS.usual, wire } = request;
    const { stream, follower } = interest;
    const type = this.streamKinds.eventTypeOf(interest);
    const { kind, replays } = type;
    const target = toTarget(request.url, user ? this.trustedOrigins : []);
    const secret = checkSecret(request.secret);
    const id = this.idOf(owner, request);
    const start = startOf(interest, replays ? request : {});

    let expiresAt: number | undefined;
    const store = (lane?: string, { deadLetters, missed }: Partial<Leftovers> = {}): Promise<Reply<Subscribed>> => {
      expiresAt = ttlMs === null ? undefined : now() + clamp(ttlMs, TTL_MS.least, TTL_MS.most);
      const secrets = { sealedSecret: this.vault.seal(secret), secretTag: this.vault.tag('secret', secret) };
      const subscription = {
        id,
        lane,
        kind,
        replays,
        ...interest,
        ...wire,
        ...secrets,
        url: target.href,
        expiresAt,
        missed,
      };
      const input = { stream, follower, owner, subscription, deadLetters, ...start, bothSecretsMs: BOTH_SECRETS_MS };
      return subscribe(this.runner, input).catch(explainedBy(this.streamKinds, interest, owner));
    };
    let reply = await store();
    if (reply.result.state === 'unverified') {
      await this.capacity.admit(target.href);
      await this.challenger.verify(target, { credential: owner, account: user ?? stream, subscriptionId: id, secret });
      const [earlier] = reply.rows;
      reply = await store(randomId(10), replays && earlier ? await leftBy(earlier, type, reply.result.from) : {});
    }

    const progress = parseProgress(reply.rows[0] as string);
    return {
      id,
      refreshBefore: isoOrNull(expiresAt),
      cursor: replays ? toCursor(stream, progress.watermark, reply.result.watermarkAt) : null,
      truncated: reply.result.truncated,
      deliveryStatus: deliveryStatus(progress, now()),
    };
  }

  async unsubscribe({ credential: owner }: Subscriber, key: SubscriptionKey): Promise<void> {
    const { stream, follower } = key.interest;
    await unsubscribe(this.runner, { stream, follower, owner, id: this.idOf(owner, key) });
  }

  private idOf(owner: string, { interest, url, arguments: args }: SubscriptionKey): string {
    return `sub_${this.vault.tag('subscription', canonicalJson([owner, url.trim(), interest.name, args]))}`;
  }
}
