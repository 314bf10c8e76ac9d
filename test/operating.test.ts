import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FORMAT, FORMAT_KEY } from '../src/redis/migrations/migrate.ts';
import { SECRET, textsOf } from './support/agent.ts';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { newFleet } from './support/new-fleet.ts';
import { newFolder, removeFolder } from './support/processes.ts';
import { Receiver } from './support/receiver.ts';
import { DURABLE, TestRedis } from './support/redis.ts';
import { until } from './support/until.ts';

const TOKEN = 'a-metrics-token-that-is-only-for-tests';

describe('/metrics', () => {
  test('counts outcomes, latency, the backlog and listeners, under the same series whatever happens', async () => {
    const fleet = await newFleet();
    const earshot = await fleet.add('all');
    const series = async () =>
      (await earshot.request('GET', '/metrics')).text.match(/^(?!#|earshot_mcp_requests)\S+/gm);
    const seriesAtStart = await series();
    const statuses = [500, 410, 200];
    const { meeting, seat } = await fleet.subscribed(earshot, () => statuses.shift() ?? 503);
    const bell = fleet.receiver.hook();
    await seat.subscribe(bell.url, { name: 'meeting.unread', only: 'mentions' });
    const speaker = await meeting.seat('Speaker', { name: 'my-own-app', userAgent: 'my-own-app/1' });
    for (const text of ['rejected', 'taken', 'stuck']) await speaker.send(text);

    const attempts = (outcome) => earshot.metric(`earshot_delivery_attempts_total{outcome="${outcome}"}`);
    await until(async () => (await attempts('down')) > 1);
    expect(await Promise.all(['refused', 'rejected', 'taken'].map(attempts))).toEqual([1, 1, 1]);
    expect(await earshot.metric('earshot_messages_total')).toBe(3);
    expect(await earshot.metric('earshot_delivery_latency_seconds_count')).toBe(1);
    expect(await earshot.metric('earshot_backlog_age_seconds')).toBeGreaterThan(0);
    for (const kind of ['webhook', 'doorbell']) await earshot.holding(kind, 1);
    expect(await series()).toEqual(seriesAtStart);
    expect((await earshot.request('GET', '/metrics')).text).not.toContain('my-own-app');

    statuses.push(200);
    await until(async () => (await earshot.metric('earshot_backlog_age_seconds')) === 0);
  });

  test('is for the first user and the metrics token, which works while Redis is away', async () => {
    const fleet = await newFleet();
    const earshot = await fleet.add('all', { EARSHOT_METRICS_TOKEN: TOKEN });
    const statusFor = async (token) => (await earshot.request('GET', '/metrics', undefined, token)).status;
    const { managerKey } = await earshot.api('POST', '/api/users', { name: 'Second' });
    const { key } = await earshot.newAgent();
    for (const token of [null, 'wrong', key, managerKey]) expect([401, 403]).toContain(await statusFor(token));
    expect((await earshot.request('GET', '/api/meetings', undefined, TOKEN)).status).toBe(401);
    await fleet.redis.child.stop('SIGKILL');
    expect(await statusFor(TOKEN)).toBe(200);
  });
});

describe('the log', () => {
  async function failTwice(env = {}) {
    const fleet = await newFleet();
    const earshot = await fleet.add('all', env);
    const statuses = [503, 500];
    const subscribed = await fleet.subscribed(earshot, () => statuses.shift() ?? 200);
    await subscribed.meeting.say('private words');
    await subscribed.hook.takes(1);
    await earshot.child.stop();
    return { ...subscribed, origin: fleet.receiver.origin, log: earshot.child.stderr };
  }

  test('is JSON, with one line for each failed attempt and no secret, path or message', async () => {
    const { log, meeting, seat, grant, hook, origin } = await failTwice();
    const lines = log
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const attempt = {
      level: 'warn',
      meeting: meeting.id,
      seat: seat.id,
      subscription: grant.id,
      origin,
      seq: 2,
      webhookId: hook.taken[0].headers['webhook-id'],
      durationMs: expect.any(Number),
    };
    expect(lines.filter(({ subscription }) => subscription)).toMatchObject([
      { ...attempt, outcome: 'down', status: 503 },
      { ...attempt, outcome: 'refused', status: 500 },
    ]);
    for (const secret of [SECRET, MANAGER_KEY, seat.agent.key, hook.url, 'private words'])
      expect(log).not.toContain(secret);
  });

  test('is readable on a terminal', async () => {
    const { log } = await failTwice({ NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=true' });
    expect(log.match(/^\[[\d:.]+\] .*WARN.*a delivery attempt failed/gm)).toHaveLength(2);
  });
});

describe('an outside Redis', () => {
  async function startOn(args, prepare = (redis): any => redis.url) {
    const redis = await TestRedis.start(args);
    onTestFinished(() => redis.stop());
    const earshot = await Earshot.start({ EARSHOT_REDIS_URL: await prepare(redis) });
    await earshot.stop();
    return earshot.child.stderr;
  }

  test.each([
    ['may evict keys', [...DURABLE, '--maxmemory-policy', 'volatile-lru'], 'maxmemory-policy noeviction'],
    ['keeps nothing on disk', ['--save', ''], 'appendonly yes'],
  ])('that %s is refused, with the setting to change', async (_, args, setting) => {
    await expect(startOn(args)).rejects.toThrow(setting);
  });

  test('that may lose its latest writes is accepted with a warning', async () => {
    expect(await startOn(['--appendonly', 'yes'])).toContain('can lose its latest writes');
  });

  test('that forbids CONFIG is accepted, with a warning that claims no more than is known', async () => {
    const log = await startOn([...DURABLE, '--rename-command', 'CONFIG', '']);
    expect(log).toContain('cannot tell');
    expect(log).not.toContain('can lose');
  });

  test('whose user has no channels is refused, and one limited to earshot:* is accepted', async () => {
    const asUser =
      (...rules) =>
      async (redis) => {
        await redis.client.call('ACL', 'SETUSER', 'earshot', 'on', '>password', '+@all', '~earshot:*', ...rules);
        return redis.url.replace('//', '//earshot:password@');
      };
    await expect(startOn(DURABLE, asUser())).rejects.toThrow('channels');
    expect(await startOn(DURABLE, asUser('&earshot:*'))).not.toMatch(/"level":"(warn|error)"/);
  });

  test('whose store a newer Earshot wrote is refused, and left as it was', async () => {
    let client;
    const newer = async (redis) => {
      ({ client } = redis);
      await client.set(FORMAT_KEY, FORMAT + 1);
      return redis.url;
    };
    await expect(startOn(DURABLE, newer)).rejects.toThrow('upgrade Earshot');
    expect(await client.keys('*')).toEqual([FORMAT_KEY]);
  });
});

// These follow the steps in docs/operations.md.
describe.each([
  {
    kind: 'a copy of the stopped data folder',
    async backUp(earshot, backup) {
      await earshot.child.stop();
      cpSync(earshot.env.EARSHOT_DATA_DIR, backup, { recursive: true });
      await earshot.restart();
    },
    restore: (backup, folder) => cpSync(backup, folder, { recursive: true }),
  },
  {
    kind: 'a snapshot taken while running',
    async backUp(earshot, backup) {
      const folder = earshot.env.EARSHOT_DATA_DIR;
      await earshot.withRedis((redis) => redis.bgsave());
      await until(() => existsSync(join(folder, 'redis/dump.rdb')));
      cpSync(join(folder, 'redis/dump.rdb'), join(backup, 'earshot.rdb'));
      cpSync(join(folder, 'secret'), join(backup, 'secret'));
    },
    restore(backup, folder) {
      mkdirSync(join(folder, 'redis'));
      cpSync(join(backup, 'earshot.rdb'), join(folder, 'redis/appendonly.aof'));
      cpSync(join(backup, 'secret'), join(folder, 'secret'));
    },
  },
])('restoring $kind', ({ backUp, restore }) => {
  test('brings back keys, meetings and subscriptions, and delivers what was owed then', async () => {
    const [backup, restored] = [newFolder(), newFolder()];
    const receiver = await Receiver.start();
    const earshot = await Earshot.start({
      EARSHOT_SECRET: undefined,
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: receiver.origin,
      EARSHOT_RETRY_DELAYS_MS: '200',
    });
    onTestFinished(async () => {
      await receiver.stop();
      await earshot.stop();
      for (const folder of [backup, restored]) removeFolder(folder);
    });
    const meeting = await earshot.newMeeting();
    const seat = await meeting.seat('Listener');
    const hook = receiver.hook(() => 503);
    await seat.subscribe(hook.url);
    await meeting.say('owed');
    await backUp(earshot, backup);
    await meeting.say('after the backup');
    await earshot.child.stop();
    rmSync(earshot.env.EARSHOT_DATA_DIR!, { recursive: true });

    restore(backup, restored);
    hook.respond = () => 200;
    await earshot.restart({ EARSHOT_DATA_DIR: restored });
    await meeting.say('after the restore');
    await hook.hears('after the restore', 40_000);
    await earshot.restart();
    expect(hook.texts).toEqual(['owed', 'after the restore']);
    expect(textsOf(await seat.read(0))).toEqual(hook.texts);
  });
});
