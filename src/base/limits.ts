const KIB = 1024;
const MIB = 1024 * KIB;

export const inBinaryUnits = (bytes: number): string => (bytes < MIB ? `${bytes / KIB} KiB` : `${bytes / MIB} MiB`);

/** Lua reads these as `LIMIT.name`. */
export const LIMITS = {
  bodyBytes: MIB,
  /** For a caller with no credential yet: joining by link, and signing in. */
  anonymousBodyBytes: 8 * KIB,
  /** A body up to this size counts only as a request. A larger one also counts by its bytes. */
  ordinaryBodyBytes: 8 * KIB,
  /** About what a parsed JSON value takes in memory, beside its text. */
  bytesPerValue: 64,
  /** These two are for the default `EARSHOT_RATE_LIMIT`. A higher one raises both. */
  requestsPerSecond: 200,
  largeBodyBytesPerSecond: 2 * MIB,
  bodyDepth: 64,
  bodyValues: 50_000,
  bodySeconds: 10,
  unfinishedBodiesBytes: 64 * MIB,
  openRequestsPerCredential: 12_000,
  openRequestsPerGuest: 100,
  openRequestsOfGuests: 2500,
  openBodyBytesPerCredential: 32 * MIB,
  openBodyBytesOfGuests: 8 * MIB,
  heldPollsPerTask: 4,
  idleConnections: 12_000,
  pipelinedRequests: 16,
  drainingAnswers: 256,
  textBytes: 32 * KIB,
  agendaBytes: 16 * KIB,
  notesBytes: 16 * KIB,
  checkpointBytes: 8 * KIB,
  unfinishedAssignments: 100,
  /** The highest ceiling: 30 days. */
  assignmentMinutes: 43_200,
  titleChars: 200,
  nameChars: 64,
  idempotencyKeyChars: 256,
  callbackUrlChars: 2048,
  seats: 200,
  knocking: 20,
  logMessages: 100_000,
  logBytes: 128 * MIB,
  meetingsPerUser: 10_000,
  credentialsPerUser: 10_000,
  signInsPerGrant: 50,
  /** A sign-in keeps only its latest tokens. A refresh is a repeat if it comes in the same 2 minutes as another. */
  refreshesPerSignIn: 1000,
  repeatedRefreshesPerSignIn: 100,
  accessTokensPerSignIn: 100,
  subscriptionsPerFollower: 10,
  /** A lane outlives its subscription until `terminated` is sent, so there can be more than a full meeting's 2,000. */
  lanesPerStream: 4000,
  archivedPerStream: 2000,
  /** A stream of pointers keeps this many, and more only while a subscription is owed them. */
  pointersKept: 10_000,
  pointersOwed: 250_000,
  /** Of one user's needs, those that wait in a shard for room among their notifications. */
  needsQueuedPerShard: 2000,
  /** For one subscription to a stream of pointers, each from another source stream. */
  requestsInFlight: 16,
  /** An inbox keeps track of this many seats with unread messages, and a ring or a wait names the latest few. */
  unreadSeatsPerInbox: 20_000,
  seatsNamedByInbox: 20,
  invitationsPerRequest: 100,
  autoJoinersPerUser: 100,
  guestJoinsPerMinute: 30,
  failedChallengesPerMinute: 20,
  rememberedChallenges: 10_000,
  failedSignInsPerMinute: 10,
  /** A lean view folds a longer text. */
  unfoldedChars: 4000,
  /** With a model name that it does not know, Codex cuts the middle out of a result of about 12,000 bytes. */
  codexResultBytes: 10_000,
  viewChars: 24_000,
  tasksPerSeat: 20,
  sourcesPerMeeting: 20,
  sourceAddressees: 20,
  sourceMessagesPerMinute: 60,
} as const;
