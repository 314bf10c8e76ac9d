import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';
import { iso, SECOND_MS } from '../base/time.ts';
import { type Connection, commit } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import { newManagerKey, type Tokens } from './tokens.ts';
import type { Bearer, User } from './types.ts';

interface StoredUser extends Omit<User, 'first'> {
  keyHash: string;
}

export const FIRST_USER = 'user_first';

/** A process that dies while it makes a user gives up the name after this long. */
const NAME_RESERVED_MS = 30 * SECOND_MS;

const comparable = (name: string): string => name.normalize('NFKC').toLowerCase();

export class Users {
  constructor(
    private readonly redis: Connection,
    private readonly tokens: Tokens,
  ) {}

  /** Makes the first user if there is none. Only then it returns something: their key, if it had to be generated. */
  async ensureFirst(configuredKey: string | undefined): Promise<{ managerKey?: string } | undefined> {
    const key = configuredKey ?? newManagerKey();
    const existing = await this.find(FIRST_USER);
    if (existing) {
      if (configuredKey && existing.keyHash !== sha256(key)) await this.replaceKey(FIRST_USER, key);
      return undefined;
    }
    // Of processes that start together on a new store, one wins.
    if (await this.insert(FIRST_USER, 'manager', key)) return configuredKey ? {} : { managerKey: key };
    if (!configuredKey) await this.redis.del(keys.token(sha256(key)));
    return this.ensureFirst(configuredKey);
  }

  async create(name: string): Promise<{ id: string; name: string; managerKey: string }> {
    const taken = new EarshotError('conflict', `There is a user named "${name}" already. Choose another name.`);
    const reservation = keys.reservedUserName(sha256(comparable(name)));
    if (!(await this.redis.set(reservation, 1, 'PX', NAME_RESERVED_MS, 'NX'))) throw taken;
    try {
      if ((await this.list()).some((user) => comparable(user.name) === comparable(name))) throw taken;
      const user = { id: `user_${randomId(12)}`, name, managerKey: newManagerKey() };
      await this.insert(user.id, name, user.managerKey);
      return user;
    } finally {
      // It expires anyway, and failing here would lose the new key.
      await this.redis.del(reservation).catch(() => {});
    }
  }

  /** From this one step on, none of the user's keys, tokens and sessions works. `UserRemoval` clears the rest. */
  async startRemoving(id: string): Promise<void> {
    if (id === FIRST_USER) throw new EarshotError('forbidden', "The first user can't be removed.");
    const { keyHash } = await this.require(id);
    await commit(
      this.redis.multi().hdel(keys.users, id).del(keys.token(keyHash)).hset(keys.removingUsers, id, Date.now()),
    );
    await this.tokens.announceRevocation(id);
  }

  async get(id: string): Promise<User> {
    return toUser(await this.require(id));
  }

  async list(): Promise<User[]> {
    const users = (await this.redis.hvals(keys.users)).map((stored) => toUser(JSON.parse(stored)));
    return users.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  /** Changes with the manager key, so that whatever was opened with the old one can be tied to it. */
  async keyHashOf(id: string): Promise<string | undefined> {
    return (await this.find(id))?.keyHash;
  }

  async replaceKey(id: string, key: string = newManagerKey()): Promise<string> {
    const user = await this.require(id);
    const keyHash = sha256(key);
    await commit(
      this.redis
        .multi()
        .del(keys.token(user.keyHash))
        .set(keys.token(keyHash), managerToken(id))
        .hset(keys.users, id, JSON.stringify({ ...user, keyHash })),
    );
    await this.tokens.announceRevocation(id);
    return key;
  }

  private async insert(id: string, name: string, key: string): Promise<boolean> {
    const user: StoredUser = { id, name, createdAt: iso(Date.now()), keyHash: sha256(key) };
    const [inserted] = await commit(
      this.redis.multi().hsetnx(keys.users, id, JSON.stringify(user)).set(keys.token(user.keyHash), managerToken(id)),
    );
    return inserted === 1;
  }

  private async find(id: string): Promise<StoredUser | undefined> {
    const stored = await this.redis.hget(keys.users, id);
    return stored ? JSON.parse(stored) : undefined;
  }

  private async require(id: string): Promise<StoredUser> {
    const user = await this.find(id);
    if (!user) throw new EarshotError('not_found', 'No such user. "earshot user list" shows their ids.');
    return user;
  }
}

const managerToken = (user: string): string => JSON.stringify({ kind: 'manager', user } satisfies Bearer);
const toUser = ({ id, name, createdAt }: StoredUser): User => ({ id, name, createdAt, first: id === FIRST_USER });
