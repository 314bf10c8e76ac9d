import { ID_ALPHABET, shardCharOf } from '../base/ids.ts';

const SHARD_COUNT = 16;
export const SHARDS: readonly number[] = Array.from({ length: SHARD_COUNT }, (_, shard) => shard);

const ROOT = 'earshot';
const ACCOUNTS = `${ROOT}:{accounts}`;
const OAUTH = `${ROOT}:{oauth}`;

/** The keys of one stream, each a suffix of the stream's own. */
const STREAM_PARTS = {
  /** The stream's state as JSON, and also the channel of its hints. */
  state: '',
  /** List: the entries, oldest first. */
  log: ':log',
  /** Hash: follower id to follower. */
  followers: ':followers',
  /** Sorted set: follower ids, by the time until which each counts as listening. */
  listening: ':listening',
  /** Hashes: lane id to subscription, which requests write, and to progress, which only the lease holder writes. */
  subscriptions: ':subscriptions',
  progress: ':progress',
  /** Hash: subscription id to the lane that serves it now. */
  lanes: ':lanes',
  /** Sorted set: lane ids, by the revision at which their subscription last changed. */
  changes: ':changes',
  /** Hash and sorted set: the subscriptions that ended with events undelivered, by id and by age. */
  archive: ':archive',
  archiveByAge: ':archive-by-age',
  /** Hash: each stream and follower that pointers were forwarded from, to the latest of them. */
  /** For each lane that forwards to the stream, the last entry that came from it. */
  lastForwarded: ':origins',
  /** Hash: the dead letters that have been trimmed from the log, by `seq`. */
  setAside: ':set-aside',
} as const;

/** The keys of one meeting, each a suffix of the meeting's own. Deleting a meeting deletes them all. */
const MEETING_PARTS = {
  /** Hash: the meeting's state and its agenda. */
  record: '',
  /** Sorted set, in lexical order: the index that counts what is new for a seat. */
  marks: ':marks',
  /** Hash: seat id to seat. */
  seats: ':seats',
  /** Hash: the comparable forms of the names in use, to seat ids. */
  names: ':names',
  /** Hash: the id of each seated seat, to its name. */
  roster: ':roster',
  /** Sorted sets: seat ids, by the `seq` at which they knocked or went. */
  door: ':door',
  departed: ':departed',
  /** Hash: hashed idempotency key to the first result. */
  receipts: ':receipts',
  /** Hash: task id to task. */
  tasks: ':tasks',
  /** Hash: the large parts of receipts and of ended tasks' answers, by their hash. */
  sharedParts: ':shared-parts',
  /** Hash: each version of the notes, and the pages of text that they are the start of. */
  notes: ':notes',
  /** Hash: number to assignment. */
  assignments: ':assignments',
  /** Sorted set: the numbers of the assignments that have not ended. */
  unfinished: ':unfinished',
  /** Hash: source id to source. */
  sources: ':sources',
} as const;

/** The keys of one inbox, beside those of its stream. */
const INBOX_PARTS = {
  /** Hash: the inbox's state. */
  record: '',
  /** Hash: task id to task. */
  tasks: ':tasks',
  /** Sorted sets, one for each wake rule, whose name follows: the seats that may have something unread. */
  candidates: ':candidates:',
} as const;

/** The keys of one shard. Those that end in a colon take an id. */
const SHARD_PARTS = {
  /** Sorted set: stream ids, by when a delivery is next due. */
  due: ':due',
  /** Sorted set: the names of timers, by when each is due. */
  timers: ':timers',
  /** Lives for as long as a worker's leases in this shard do. */
  holder: ':holder:',
  probe: ':probe',
  link: ':link:',
  /** The meeting that was started with a hashed idempotency key. */
  startedWith: ':started-with:',
  guestJoins: ':guest-joins:',
  seatsOf: ':seats-of:',
  /** Sorted set: a user's meetings, those that need the user above the rest, and each by its latest activity. */
  activityOf: ':activity-of:',
  /** The id of the stream that collects a user's needs in this shard. */
  needsStreamOf: ':needs-stream-of:',
  revoked: ':revoked:',
  /** Hash: a credential's inbox, and how that is being listened to. Every shard has a copy. */
  inboxOf: ':inbox-of:',
  /** Set: the streams whose follower counts its changes, and has had one that its owner has not seen. */
  changedFollowers: ':changed-followers',
  /** The state of a doorbell that is polled. */
  pollBell: ':poll-bell:',
} as const;

/** Lua writes these as `STREAM_KEY.log(id)`, `MEETING_KEY.seats(id)` and `SHARD_KEY.due()`. */
export const KEY_PARTS = { STREAM: STREAM_PARTS, MEETING: MEETING_PARTS, INBOX: INBOX_PARTS, SHARD: SHARD_PARTS };

export function shardOf(idOrLinkCode: string): number {
  return ID_ALPHABET.indexOf(shardCharOf(idOrLinkCode)) % SHARD_COUNT;
}

/** The items of each shard that has any, in their order. */
export function byShard<Item>(items: Item[], idOf: (item: Item) => string): [shard: number, items: Item[]][] {
  const groups = new Map<number, Item[]>();
  for (const item of items) {
    const shard = shardOf(idOf(item));
    if (!groups.get(shard)?.push(item)) groups.set(shard, [item]);
  }
  return [...groups];
}

const shardKey = (shard: number): string => `${ROOT}:{s${shard}}`;
const shardWith = (id: string): string => shardKey(shardOf(id));

/** Every argument is an id that Earshot made, or a hash: no key holds a user's text. */
export const keys = {
  secretCheck: `${ROOT}:secret-check`,
  /** Hash: each worker's count of leased streams, and when it said so. */
  workers: `${ROOT}:workers`,
  /** The trusted callback origins that the stored subscriptions were last checked against. */
  trustedOrigins: `${ROOT}:trusted-origins`,
  jobsPrefix: `${ROOT}:{jobs}`,

  shard: shardKey,
  inShard: (shard: number, part: keyof typeof SHARD_PARTS, id = ''): string => shardKey(shard) + SHARD_PARTS[part] + id,
  shardWith,
  inStream: (id: string, part: keyof typeof STREAM_PARTS): string =>
    `${shardWith(id)}:stream:${id}${STREAM_PARTS[part]}`,
  /** A pattern for SCAN. */
  inEveryStream: (part: keyof typeof STREAM_PARTS): string => `${ROOT}:*:stream:*${STREAM_PARTS[part]}`,
  inMeeting: (id: string, part: keyof typeof MEETING_PARTS): string =>
    `${shardWith(id)}:meeting:${id}${MEETING_PARTS[part]}`,

  users: `${ACCOUNTS}:users`,
  /** Hash: the users whose credentials and meetings are still being cleared, and since when. */
  removingUsers: `${ACCOUNTS}:removing-users`,
  /** Held while a user of that name is being made. */
  reservedUserName: (nameHash: string): string => `${ACCOUNTS}:reserved-user-name:${nameHash}`,
  token: (tokenHash: string): string => `${ACCOUNTS}:token:${tokenHash}`,
  credentialsOf: (userId: string): string => `${ACCOUNTS}:credentials-of:${userId}`,
  /** Hash: credential id to the time of its last use. */
  lastUsesOf: (userId: string): string => `${ACCOUNTS}:last-uses-of:${userId}`,
  /** Set: the user's credentials that are seated in each new meeting. */
  autoJoinersOf: (userId: string): string => `${ACCOUNTS}:auto-joiners-of:${userId}`,
  meetingsOf: (userId: string): string => `${ACCOUNTS}:meetings-of:${userId}`,
  /** Credentials whose seats have not all been ended yet. */
  revoking: `${ACCOUNTS}:revoking`,
  /** The channel that tells every process to forget the credentials that it has cached. */
  revocations: `${ACCOUNTS}:revocations`,
  /** Hash: an OAuth grant, and for each sign-in how far its code and refresh tokens have been used. */
  grant: (credentialId: string): string => `${ACCOUNTS}:grant:${credentialId}`,

  /** The grant that a user has just allowed an app, which is no credential until a code of it is redeemed. */
  offeredGrant: (pairHash: string): string => `${ROOT}:offered-grant:${pairHash}`,
  /** Lists of the hashes of a sign-in's latest tokens, and the depth of its last refresh token. */
  issuedTo: (signIn: string, part: string): string => `${ROOT}:issued-to:${signIn}:${part}`,
  grantSecret: (kind: string, secretHash: string): string => `${ROOT}:grant-secret:${kind}:${secretHash}`,
  /** What anyone may have stored before a person has allowed it, and the sorted set of those keys by age. */
  pending: (kind: string, idHash: string): string => `${OAUTH}:pending:${kind}:${idHash}`,
  pendingByAge: (kind: string): string => `${OAUTH}:pending:${kind}`,
  allowedClient: (idHash: string): string => `${OAUTH}:allowed-client:${idHash}`,

  session: (tokenHash: string): string => `${ROOT}:session:${tokenHash}`,
  signInCode: (codeHash: string): string => `${ROOT}:sign-in-code:${codeHash}`,
  verifiedCallback: (pairHash: string): string => `${ROOT}:verified:${pairHash}`,
  /** Sorted set: the `pairHash` of each challenge that an account has passed, by age. */
  verifiedBy: (accountHash: string): string => `${ROOT}:verified-by:${accountHash}`,
  quota: (name: string, subjectHash: string): string => `${ROOT}:quota:${name}:${subjectHash}`,
};
