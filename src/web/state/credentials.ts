import type { Credential } from '../types.ts';
import { useDetail } from './polling.ts';

export const credentialApi = (id: string, rest = ''): string =>
  `/api/${id.startsWith('key_') ? 'keys' : 'grants'}/${id}${rest}`;

const lastActive = ({ lastUsedAt, createdAt }: Credential): string => lastUsedAt ?? createdAt;

/** The user's keys and apps, the most recently used first. They are read again whenever `version` changes. */
export function useCredentials(version?: unknown): Credential[] | undefined {
  const keys = useDetail<{ keys: Credential[] }>('/api/keys', version)?.keys;
  const grants = useDetail<{ grants: Credential[] }>('/api/grants', version)?.grants;
  return keys && grants && [...keys, ...grants].sort((a, b) => lastActive(b).localeCompare(lastActive(a)));
}
