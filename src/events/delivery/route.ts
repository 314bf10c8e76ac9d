import type { Vault } from '../../base/crypto.ts';
import { type Target, toTarget } from '../../outbound/address-guard.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { signingKeyOf } from './signing.ts';

/** Where a subscription's requests go, and what signs them. */
export interface Route {
  target: Target | undefined;
  /** The current key, and during a rotation the one before it. */
  keys: Buffer[];
}

/** Nothing, if the address rules no longer allow the URL: its origin was trusted when it subscribed, and is not now. */
export function allowedTarget({ url, guest }: Subscription, trustedOrigins: string[]): Target | undefined {
  try {
    return toTarget(url, guest ? [] : trustedOrigins);
  } catch {
    return undefined;
  }
}

export function routeOf(subscription: Subscription, vault: Vault, trustedOrigins: string[]): Route {
  const { sealedSecret, previousSealedSecret } = subscription;
  const secrets = previousSealedSecret ? [sealedSecret, previousSealedSecret] : [sealedSecret];
  return {
    target: allowedTarget(subscription, trustedOrigins),
    keys: secrets.map((sealed) => signingKeyOf(vault.unseal(sealed))),
  };
}
