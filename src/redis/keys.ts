import { ID_ALPHABET, shardCharOf } from '../base/ids.ts';

const SHARD_COUNT = 16;
export const SHARDS: readonly number[] = Array.from({ length: SHARD_COUNT }, (_, shard) => shard);

const ROOT = 'earshot';
const ACCOUNTS = `${ROOT}:{accounts}`;
const OAUTH = `${ROOT}:{oauth}`;

/** The keys of one meeting, each a suffix of the meeting's own key. Lua reads them as `KEY.name`. */
export const MEETING_PARTS = {
  /** List: the entry with `seq` n is at index n - 1. */
  log: ':log',
  /** Sorted set, in lexical order: the index that counts what is new for a seat. */
  marks: ':marks',
  /** Hash: seat id to seat. */
  seats: ':seats',
  /** Hash: the comparable forms of the names in use, to seat ids. */
  names: ':names',
  /** Sorted set: "id name" of each seated seat, by the time until which it counts as listening. */
  roster: ':roster',
  /** Sorted sets: seat ids, by the `seq` at which they knocked or went. */
  door: ':door',
  departed: ':departed',
  /** Hash: hashed idempotency key to the first result. */
  receipts: ':receipts',
  /** Hash: task id to task. */
  tasks: ':tasks',
  /** Hashes: lane id to subscription, which requests write, and to progress, which only the lease holder writes. */
  subscriptions: ':subscriptions',
  progress: ':progress',
  /** Hash: subscription id to the lane that serves it now. */
  lanes: ':lanes',
  /** Sorted set: lane ids, by the revision at which their subscription last changed. */
  changes: ':changes',
} as const;

/** The keys of one shard. Those that end in a colon take an id. */
export const SHARD_PARTS = {
  meeting: ':meeting:',
  /** Sorted set: meeting ids, by when something is next owed. */
  due: ':due',
  link: ':link:',
  guestJoins: ':guest-joins:',
  /** Lives for as long as a worker's leases in this shard do. */
  holder: ':holder:',
  seatsOf: ':seats-of:',
  revoked: ':revoked:',
  probe: ':probe',
} as const;

export function shardOf(meetingIdOrCode: string): number {
  return ID_ALPHABET.indexOf(shardCharOf(meetingIdOrCode)) % SHARD_COUNT;
}

const shardKey = (shard: number): string => `${ROOT}:{s${shard}}`;
const meetingKey = (id: string): string => shardKey(shardOf(id)) + SHARD_PARTS.meeting + id;

/** Every argument is an id that Earshot made, or a hash: no key holds a user's text. */
export const keys = {
  secretCheck: `${ROOT}:secret-check`,
  lastSweep: `${ROOT}:last-sweep`,
  /** Hash: each worker's count of meetings, and when it said so. */
  workers: `${ROOT}:workers`,
  jobsPrefix: `${ROOT}:{jobs}`,

  shard: shardKey,
  inShard: (shard: number, part: keyof typeof SHARD_PARTS, id = ''): string => shardKey(shard) + SHARD_PARTS[part] + id,
  /** A hash with the meeting's state and agenda, and also the channel of its wake-ups. */
  meeting: meetingKey,
  inMeeting: (id: string, part: keyof typeof MEETING_PARTS): string => meetingKey(id) + MEETING_PARTS[part],

  users: `${ACCOUNTS}:users`,
  /** Hash: the users whose credentials and meetings are still being cleared, and since when. */
  removingUsers: `${ACCOUNTS}:removing-users`,
  /** Held while a user of that name is being made. */
  reservedUserName: (nameHash: string): string => `${ACCOUNTS}:reserved-user-name:${nameHash}`,
  token: (tokenHash: string): string => `${ACCOUNTS}:token:${tokenHash}`,
  credentialsOf: (userId: string): string => `${ACCOUNTS}:credentials-of:${userId}`,
  /** Hash: credential id to the time of its last use. */
  lastUsesOf: (userId: string): string => `${ACCOUNTS}:last-uses-of:${userId}`,
  meetingsOf: (userId: string): string => `${ACCOUNTS}:meetings-of:${userId}`,
  /** Credentials whose seats have not all been ended yet. */
  revoking: `${ACCOUNTS}:revoking`,
  /** The channel that tells every process to forget the credentials that it has cached. */
  revocations: `${ACCOUNTS}:revocations`,
  /** Hash: an OAuth grant, and for each sign-in how far its code and refresh tokens have been used. */
  grant: (credentialId: string): string => `${ACCOUNTS}:grant:${credentialId}`,

  grantSecret: (kind: string, secretHash: string): string => `${ROOT}:grant-secret:${kind}:${secretHash}`,
  /** What anyone may have stored before a person has allowed it, and the sorted set of those keys by age. */
  pending: (kind: string, idHash: string): string => `${OAUTH}:pending:${kind}:${idHash}`,
  pendingByAge: (kind: string): string => `${OAUTH}:pending:${kind}`,
  allowedClient: (idHash: string): string => `${OAUTH}:allowed-client:${idHash}`,

  session: (tokenHash: string): string => `${ROOT}:session:${tokenHash}`,
  signInCode: (codeHash: string): string => `${ROOT}:sign-in-code:${codeHash}`,
  verifiedCallback: (pairHash: string): string => `${ROOT}:verified:${pairHash}`,
  quota: (name: string, subjectHash: string): string => `${ROOT}:quota:${name}:${subjectHash}`,
};
