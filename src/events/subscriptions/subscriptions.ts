import { stringify as canonicalJson } from 'safe-stable-stringify';
import type { Vault } from '../../base/crypto.ts';
import { meetingOf, randomId } from '../../base/ids.ts';
import { clamp, DAY_MS, isoOrNull, MINUTE_MS } from '../../base/time.ts';
import { type Interest, toCursor } from '../../meetings/listening/event-types.ts';
import { Refused } from '../../meetings/refusals.ts';
import type { Reply, Scripts } from '../../meetings/scripts.ts';
import type { Agent } from '../../meetings/types.ts';
import { toTarget } from '../../outbound/address-guard.ts';
import { deliveryStatus, parseProgress, watermark } from '../delivery/progress.ts';
import { checkSecret } from '../delivery/signing.ts';
import type { Challenger } from './challenge.ts';
import type { Following, Replay } from './following.ts';
import type { DeliveryStatus, Wire } from './types.ts';

/** With the principal, what identifies a subscription. */
interface SubscriptionKey {
  interest: Interest;
  arguments: object;
  url: string;
}

interface SubscribeRequest extends SubscriptionKey, Replay {
  secret: string;
  ttlMs?: number | null;
  wire: Wire;
}

interface Grant {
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
    private readonly scripts: Scripts,
    private readonly following: Following,
    private readonly challenger: Challenger,
    private readonly vault: Vault,
    private readonly trustedOrigins: string[],
  ) {}

  /** A refresh is one script. A new subscription is checked, then challenged, and only then stored. */
  async subscribe(agent: Agent, request: SubscribeRequest): Promise<Grant> {
    const { interest, ttlMs = TTL_MS.usual, wire } = request;
    const target = toTarget(request.url, agent.user ? this.trustedOrigins : []);
    const secret = checkSecret(request.secret);
    const id = this.idOf(agent, request);
    const replays = interest.name !== 'meeting.unread';
    const { position, truncated } = await this.following.start(interest.seat, replays ? request : {});
    const meetingId = meetingOf(interest.seat);

    let expiresAt: number | undefined;
    const store = (lane?: string): Promise<Reply<{ state: 'unverified' | 'created' | 'refreshed' }>> => {
      expiresAt = ttlMs === null ? undefined : Date.now() + clamp(ttlMs, TTL_MS.least, TTL_MS.most);
      const secrets = { sealedSecret: this.vault.seal(secret), secretTag: this.vault.tag('secret', secret) };
      const subscription = { id, lane, ...interest, ...wire, ...secrets, url: target.href, expiresAt };
      return this.scripts.asOwner('subscribe', agent, interest.seat, {
        subscription,
        position,
        bothSecretsMs: BOTH_SECRETS_MS,
      });
    };
    let reply = await store();
    if (reply.result.state === 'unverified') {
      await this.challenger.verify(target, {
        principal: agent.credential,
        answerable: agent.user ?? meetingId,
        subscriptionId: id,
        secret,
      });
      reply = await store(randomId(10));
    }
    const progress = parseProgress(reply.rows[0] as string);
    return {
      id,
      refreshBefore: isoOrNull(expiresAt),
      cursor: replays ? toCursor(meetingId, watermark(progress)) : null,
      truncated: truncated && reply.result.state === 'created',
      deliveryStatus: deliveryStatus(progress, Date.now()),
    };
  }

  async unsubscribe(agent: Agent, key: SubscriptionKey): Promise<void> {
    await this.scripts
      .asOwner('unsubscribe', agent, key.interest.seat, { id: this.idOf(agent, key) })
      .catch((error) => {
        throw error instanceof Refused ? new Refused('no_subscription') : error;
      });
  }

  private idOf({ credential }: Agent, { interest, url, arguments: args }: SubscriptionKey): string {
    return `sub_${this.vault.tag('subscription', canonicalJson([credential, url.trim(), interest.name, args]))}`;
  }
}
