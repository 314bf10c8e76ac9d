import type { Webhook } from 'standardwebhooks';
import type { Vault } from '../../base/crypto.ts';
import { type Target, toTarget } from '../../outbound/address-guard.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { signerFor } from './signing.ts';

/** Where a subscription's requests go, and what signs them. */
export interface Route {
  target: Target | undefined;
  signer: Webhook;
  previousSigner?: Webhook;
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
  return {
    target: allowedTarget(subscription, trustedOrigins),
    signer: signerFor(vault.unseal(sealedSecret)),
    previousSigner: previousSealedSecret ? signerFor(vault.unseal(previousSealedSecret)) : undefined,
  };
}
