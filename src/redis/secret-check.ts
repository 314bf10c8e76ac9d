import type { Vault } from '../base/crypto.ts';
import { SetupError } from '../base/errors.ts';

/** What a store keeps to recognise its secret by. */
export const secretCheckOf = (vault: Vault): string => vault.tag('store', '');

/** Refuses a store that was written with another secret. One that keeps no check yet is new. */
export function checkSecret(vault: Vault, stored: string | null): void {
  if (stored === null || stored === secretCheckOf(vault)) return;
  throw new SetupError(
    'EARSHOT_SECRET is not the secret that this store was made with: set it to that one (the file "secret" in the first data folder).',
  );
}
