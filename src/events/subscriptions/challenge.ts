import { now } from '../../base/clock.ts';
import { sameText, sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { randomId } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import { Slots } from '../../base/slots.ts';
import { DAY_MS } from '../../base/time.ts';
import type { Target } from '../../outbound/address-guard.ts';
import type { Answer, Sender } from '../../outbound/sender.ts';
import { type Connection, commit } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import { FailureQuota } from '../../redis/quota.ts';
import { categoryOf, isSuccess } from '../delivery/outcome.ts';
import { signedPost, signingKeyOf } from '../delivery/signing.ts';
import type { FailureCategory } from './types.ts';

interface Applicant {
  credential: string;
  /** Whose failures are counted: the user, or for a guest the stream. */
  account: string;
  subscriptionId: string;
  secret: string;
}

const REMEMBER_MS = 30 * DAY_MS;
const CONCURRENT_CHALLENGES = 10;

const ADVICE: Record<FailureCategory, string> = {
  connection_refused: 'could not be reached at a public address. Check its host and port, and that it is running',
  timeout: 'did not answer the challenge within 5 seconds',
  tls_error: 'has a TLS certificate that could not be verified',
  http_4xx: 'refused the challenge. It must answer 2xx with {"challenge": <the value sent>}',
  http_5xx: 'failed on the challenge. It must answer 2xx with {"challenge": <the value sent>}',
  challenge_failed:
    'did not echo the challenge. It must answer 2xx with {"challenge": <the value sent>}, and not redirect',
};

/** Makes a callback show that it wants events, once for each credential and URL. */
export class Challenger {
  private readonly failures: FailureQuota;
  private readonly perAccount = new Slots(CONCURRENT_CHALLENGES);
  private readonly perCallback = new Slots(1);

  constructor(
    private readonly redis: Connection,
    private readonly sender: Sender,
  ) {
    this.failures = new FailureQuota(
      redis,
      'challenges',
      LIMITS.failedChallengesPerMinute,
      'failed callback challenges',
    );
  }

  async verify(target: Target, applicant: Applicant): Promise<void> {
    const pairHash = sha256(`${applicant.credential} ${target.href}`);
    const key = keys.verifiedCallback(pairHash);
    await this.perCallback.during(key, async () => {
      if (await this.redis.exists(key)) return;
      await this.perAccount.during(applicant.account, () =>
        this.failures.attempt(applicant.account, () => this.challenge(target, applicant)),
      );
      await this.remember(applicant.account, pairHash);
    });
  }

  /** One server can answer under endless URLs, so an account's oldest passes give way. That costs only a new challenge. */
  private async remember(account: string, pairHash: string): Promise<void> {
    const byAge = keys.verifiedBy(sha256(account));
    const lastSurplus = -LIMITS.rememberedChallenges - 1;
    const [, surplus] = await commit(
      this.redis
        .multi()
        .zadd(byAge, now(), pairHash)
        .zrange(byAge, 0, String(lastSurplus))
        .zremrangebyrank(byAge, 0, lastSurplus)
        .pexpire(byAge, REMEMBER_MS),
    );
    await Promise.all([
      this.redis.set(keys.verifiedCallback(pairHash), 1, 'PX', REMEMBER_MS),
      ...(surplus as string[]).map((oldest) => this.redis.del(keys.verifiedCallback(oldest))),
    ]);
  }

  private async challenge(target: Target, { subscriptionId, secret }: Applicant): Promise<void> {
    const challenge = randomId(32);
    const body = Buffer.from(JSON.stringify({ type: 'verification', challenge }));
    const request = signedPost(subscriptionId, `msg_verification_${randomId(26)}`, body, [signingKeyOf(secret)]);
    const answer = await this.sender.send(target, { ...request, keepAnswer: true });
    const reason = failureIn(answer, challenge);
    if (!reason) return;
    const proxyProblem = answer.failure && answer.proxyProblem;
    throw new EarshotError('callback_failed', proxyProblem ?? `The callback ${ADVICE[reason]}.`, { reason });
  }
}

function failureIn(answer: Answer, challenge: string): FailureCategory | undefined {
  if (answer.failure) return answer.failure;
  if (answer.status >= 400) return categoryOf(answer.status);
  try {
    if (isSuccess(answer.status) && sameText(JSON.parse(answer.body ?? '').challenge, challenge)) return undefined;
  } catch {
    // Not JSON, or not the object asked for.
  }
  return 'challenge_failed';
}
