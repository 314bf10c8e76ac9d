const KIB = 1024;
const MIB = 1024 * KIB;

/** Lua reads these as `LIMIT.name`. */
export const LIMITS = {
  bodyBytes: MIB,
  bodyDepth: 64,
  textBytes: 32 * KIB,
  agendaBytes: 16 * KIB,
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
  subscriptionsPerSeat: 10,
  guestJoinsPerMinute: 30,
  failedChallengesPerMinute: 20,
  failedSignInsPerMinute: 10,
  viewChars: 24_000,
  tasksPerSeat: 20,
} as const;
