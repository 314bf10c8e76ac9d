import { LIMITS } from '../../base/limits.ts';
import { type Connection, commit } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';

const refreshKeys = (hash: string): string[] => [
  keys.grantSecret('refresh', hash),
  keys.grantSecret('first-use', hash),
];

/** Repeats have a list of their own, so that a thief's flood of them does not push out the token that was stolen. */
const LISTS = {
  access: { most: LIMITS.accessTokensPerSignIn, keysOf: (hash: string) => [keys.token(hash)] },
  refresh: { most: LIMITS.refreshesPerSignIn, keysOf: refreshKeys },
  repeat: { most: LIMITS.repeatedRefreshesPerSignIn, keysOf: refreshKeys },
};

/** `exp` is in seconds, as the provider gives it. */
interface Token {
  signIn: string;
  hash: string;
  exp: number;
}

/** Lists the tokens of each sign-in and deletes all but its latest, so that no app can fill the store by refreshing. */
export class IssuedTokens {
  constructor(private readonly redis: Connection) {}

  addAccessToken(token: Token): Promise<void> {
    return this.add('access', token);
  }

  /** It is a repeat if the sign-in's previous one had the same depth. */
  async addRefreshToken(token: Token, depth: number): Promise<void> {
    const previous = await this.redis.set(keys.issuedTo(token.signIn, 'depth'), depth, 'EXAT', token.exp, 'GET');
    await this.add(previous === String(depth) ? 'repeat' : 'refresh', token);
  }

  private async add(list: keyof typeof LISTS, { signIn, hash, exp }: Token): Promise<void> {
    const { most, keysOf } = LISTS[list];
    const key = keys.issuedTo(signIn, list);
    const [, oldest] = await commit(
      this.redis
        .multi()
        .lpush(key, hash)
        .lrange(key, most, -1)
        .ltrim(key, 0, most - 1)
        .expireat(key, exp),
    );
    // One by one, since they are in different cluster slots.
    await Promise.all((oldest as string[]).flatMap(keysOf).map((stale) => this.redis.del(stale)));
  }
}
