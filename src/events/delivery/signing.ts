import { createHmac } from 'node:crypto';
import { WEBHOOK_SUBSCRIPTION_ID_HEADER } from '@modelcontextprotocol/core/ext/events';
import { storeTime } from '../../base/clock.ts';
import { EarshotError } from '../../base/errors.ts';
import { VERSION } from '../../base/version.ts';
import type { Outbound } from '../../outbound/sender.ts';

const USER_AGENT = `earshot/${VERSION}`;

/** Returns the secret in its one plain spelling. */
export function checkSecret(given: string): string {
  const [, encoded = ''] = /^whsec_([A-Za-z0-9+/]{32,86})={0,2}$/.exec(given.trim()) ?? [];
  const key = Buffer.from(encoded, 'base64');
  if (key.length < 24 || encoded.length % 4 === 1) {
    throw new EarshotError(
      'invalid_argument',
      'delivery.secret must be "whsec_" and the base64 of 24 to 64 random bytes, such as whsec_$(openssl rand -base64 32).',
    );
  }
  return `whsec_${key.toString('base64')}`;
}

export const signingKeyOf = (secret: string): Buffer => Buffer.from(secret.slice('whsec_'.length), 'base64');

/** A Standard Webhooks request. During a rotation it has two keys, and carries a signature by each. */
export function signedPost(subscriptionId: string, webhookId: string, body: Buffer, keys: Buffer[]): Outbound {
  const timestamp = String(Math.floor(storeTime() / 1000));
  const sign = (key: Buffer): string =>
    `v1,${createHmac('sha256', key).update(`${webhookId}.${timestamp}.`).update(body).digest('base64')}`;
  return {
    method: 'POST',
    body,
    // biome-ignore format: a header a line
    headers: [
      'content-type', 'application/json',
      'user-agent', USER_AGENT,
      'webhook-id', webhookId,
      'webhook-timestamp', timestamp,
      'webhook-signature', keys.map(sign).join(' '),
      WEBHOOK_SUBSCRIPTION_ID_HEADER, subscriptionId,
    ],
  };
}
