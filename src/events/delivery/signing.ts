import { WEBHOOK_SUBSCRIPTION_ID_HEADER } from '@modelcontextprotocol/core/ext/events';
import { Webhook } from 'standardwebhooks';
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

export const signerFor = (secret: string): Webhook => new Webhook(secret);

export function signedPost(
  subscriptionId: string,
  webhookId: string,
  json: string,
  signer: Webhook,
  previous?: Webhook,
): Outbound {
  const now = new Date();
  const body = Buffer.from(json);
  const signature = signer.sign(webhookId, now, body);
  return {
    method: 'POST',
    body,
    // biome-ignore format: a header a line
    headers: [
      'content-type', 'application/json',
      'user-agent', USER_AGENT,
      'webhook-id', webhookId,
      'webhook-timestamp', String(Math.floor(now.getTime() / 1000)),
      'webhook-signature', previous ? `${signature} ${previous.sign(webhookId, now, body)}` : signature,
      WEBHOOK_SUBSCRIPTION_ID_HEADER, subscriptionId,
    ],
  };
}
