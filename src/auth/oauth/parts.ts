import type { Vault } from '../../base/crypto.ts';
import type { Log } from '../../base/log.ts';
import type { Sender } from '../../outbound/sender.ts';
import type { Connection } from '../../redis/connection.ts';
import type { Credentials } from '../credentials.ts';
import type { Tokens } from '../tokens.ts';

/** What the authorization server is built from, once someone needs it. */
export interface OAuthParts {
  publicUrl: string;
  redis: Connection;
  vault: Vault;
  tokens: Tokens;
  credentials: Credentials;
  sender: Sender;
  trustedOrigins: readonly string[];
  log: Log;
}
