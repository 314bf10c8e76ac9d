// Measures what a full log of undelivered messages costs a worker: `npx tsx scripts/chaos/backlog.ts`.
import { Fleet } from '../../test/support/fleet.ts';
import { delayedJobs } from '../../test/support/redis.ts';
import { inParallel, until } from '../../test/support/until.ts';

const STEP = 20_000;
const MESSAGES = 5 * STEP;
const TEXT = 'x'.repeat(400);

const fleet = await Fleet.start();
try {
  const { client } = fleet.redis;
  const [api, worker] = await Promise.all([
    fleet.add('api'),
    fleet.add('worker', { EARSHOT_RETRY_DELAYS_MS: '3600000' }),
  ]);
  const { meeting, hook, grant } = await fleet.subscribed(api, () => 503);
  const report = async (stage: string): Promise<void> => {
    const workerMiB = Math.round((await worker.metric('process_resident_memory_bytes')) / 2 ** 20);
    const redisMiB = Math.round(Number(/used_memory:(\d+)/.exec(await client.info('memory'))?.[1]) / 2 ** 20);
    console.log(`${stage}: worker ${workerMiB} MiB, Redis ${redisMiB} MiB, ${(await delayedJobs(client)).length} jobs`);
  };

  await report('0 owed');
  for (let owed = STEP; owed <= MESSAGES; owed += STEP) {
    await inParallel(STEP, 64, () => meeting.say(TEXT));
    await report(`${owed} owed`);
  }

  let taken = 0;
  let lastSeq = 0;
  let inOrder = true;
  hook.respond = ({ body }) => {
    hook.attempts.length = 0;
    inOrder &&= body.data.message.seq > lastSeq;
    lastSeq = body.data.message.seq;
    taken++;
    return 200;
  };
  await meeting.api('POST', `/subscriptions/${grant.id}/replay`);
  for (let goal = STEP; goal <= MESSAGES; goal += STEP) {
    await until(() => taken >= goal, 600_000);
    await report(`${goal} delivered`);
  }
  console.log(inOrder ? 'Each arrived once, in order.' : 'Some arrived twice or out of order.');
  process.exitCode = inOrder ? 0 : 1;
} finally {
  await fleet.stop();
}
