import { createHmac } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RetrySchedule } from '../src/events/delivery/outcome.ts';
import { chooseNext, nextRetryAt, parseProgress } from '../src/events/delivery/progress.ts';
import { recordOutcome } from '../src/events/delivery/record.ts';
import { CHATGPT, SECRET } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { newScene } from './support/subscriber.ts';
import { until } from './support/until.ts';

// The requirements in SPEC-NOTES.md that no test of a feature holds already.
const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '1100,50' });
const HOUR_MS = 3_600_000;
const withoutMeta = ({ _meta, ...result }) => result;

const scene = newScene.bind(undefined, room);

describe('a webhook', () => {
  test('is one subscription for each principal, URL, name and arguments', async () => {
    const { meeting, ann, hook } = await scene();
    const grants = [
      await ann.subscribe(hook.url),
      await ann.subscribe(hook.url, { only: 'all' }),
      await ann.subscribe(hook.url, { name: 'meeting.participant' }),
      await ann.subscribe(room.receiver.hook().url),
    ];
    const heir = await (await room.earshot.newAgent()).join(meeting.link, 'Ann', { seat: ann.id });
    grants.push(await heir.subscribe(hook.url));
    expect(new Set(grants.map(({ id }) => id)).size).toBe(grants.length);
  });

  test('is ended by its key and never by its id, with an empty result', async () => {
    const { ann, hook } = await scene();
    const { id, resultType } = await ann.subscribe(hook.url);
    expect(resultType).toBe('complete');
    await expect(ann.agent.rpc('events/unsubscribe', { name: 'meeting.message', id })).rejects.toMatchObject({
      code: -32602,
    });
    await expect(ann.unsubscribe(hook.url, { id, only: 'all' })).rejects.toMatchObject({ code: -32023 });
    expect(withoutMeta(await ann.unsubscribe(hook.url))).toEqual({ resultType: 'complete' });
  });

  test('shares an eventId between subscriptions, and no webhook-id', async () => {
    const { meeting, ann, hook } = await scene();
    for (const only of ['all', 'mentions']) await ann.subscribe(hook.url, { only });
    await meeting.say('one');
    const [first, second] = await hook.takes(2);
    expect(first.body.eventId).toBe(second.body.eventId);
    expect(first.headers['webhook-id']).not.toBe(second.headers['webhook-id']);
  });

  test('that is too early is sent again, with a new timestamp under the specified HMAC', async () => {
    const { meeting, ann, hook } = await scene();
    hook.respond = () => (hook.attempts.length === 1 ? 425 : 200);
    const methods = new Set();
    const note = ({ method }) => methods.add(method);
    room.receiver.server.on('request', note);
    onTestFinished(() => void room.receiver.server.off('request', note));
    await ann.subscribe(hook.url);
    await meeting.say('naïve 😀');
    await hook.takes(1);
    for (const { headers, raw } of [...hook.challenges, ...hook.attempts]) {
      const hmac = createHmac('sha256', Buffer.from(SECRET.slice('whsec_'.length), 'base64'));
      hmac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${raw}`);
      expect(headers['webhook-signature']).toBe(`v1,${hmac.digest('base64')}`);
    }
    const [first, second] = hook.attempts.map(({ headers }) => Number(headers['webhook-timestamp']));
    expect(second).toBeGreaterThan(first);
    expect([...methods]).toEqual(['POST']);
  });

  test('has its cursor advance by refreshes while nothing is for it', async () => {
    const { ann, hook } = await scene();
    const first = await ann.subscribe(hook.url);
    await ann.send('my own');
    const { cursor } = await ann.poll(null);
    expect(cursor).not.toBe(first.cursor);
    await until(async () => (await ann.subscribe(hook.url, { cursor: first.cursor })).cursor === cursor);
    expect(hook.attempts).toEqual([]);
  });

  test('with no replay ignores a cursor and maxAgeMs', async () => {
    const { meeting, ann, hook } = await scene();
    await meeting.say('old');
    const grant = await ann.subscribe(hook.url, { name: 'meeting.unread', cursor: ann.joined.cursor, maxAgeMs: 0 });
    expect(grant).toMatchObject({ cursor: null, truncated: false });
  });

  test('reports a failure by its category alone', async () => {
    const { meeting, ann, hook } = await scene();
    hook.respond = (_, response) => void response.writeHead(500, 'leak', { 'x-leak': 'leak' }).end('leak');
    await ann.subscribe(hook.url);
    await meeting.say('one');
    const grant = await until(async () => {
      const refreshed = await ann.subscribe(hook.url);
      return refreshed.deliveryStatus.lastError && refreshed;
    });
    expect(grant.deliveryStatus.lastError).toBe('http_5xx');
    expect(JSON.stringify(grant)).not.toContain('leak');
  });

  test.each(['down', 'failed'] as const)('that stays %s is probed for as long as it lasts', (verdict) => {
    const schedule = new RetrySchedule([1000, 5000, 30_000, 300_000]);
    const progress = parseProgress('{"cursor":1}');
    let attempts = 0;
    for (let now = 0; now < 7 * 24 * HOUR_MS; now = nextRetryAt(progress), attempts++) {
      expect(chooseNext(progress, progress.cursor < 2 ? 2 : undefined, schedule, now)).toBe(2);
      recordOutcome(progress, 2, { verdict }, schedule, now);
    }
    // One every five minutes, with up to a fifth added.
    expect(attempts).toBeGreaterThan(7 * 24 * 10);
    expect(attempts).toBeLessThan(7 * 24 * 12 + 5);
  });

  test('in the draft gets no gap for what the manager skips', async () => {
    const { meeting, ann, hook } = await scene(CHATGPT);
    hook.respond = ({ text }) => (text === 'stuck' ? 503 : 200);
    const { id } = await ann.subscribe(hook.url);
    for (const text of ['stuck', 'next']) await meeting.say(text);
    await until(async () => (await meeting.api('POST', `/subscriptions/${id}/skip`)).skipped.length > 0);
    await hook.hears('next');
    expect(hook.taken).toHaveLength(1);
  });

  test('has its address checked when it is sent, and not only when it was subscribed', async () => {
    const { meeting, ann, hook } = await scene();
    await ann.subscribe(hook.url);
    await room.earshot.restart({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: undefined });
    await meeting.say('one');
    const health = async () => (await meeting.api('GET', '/subscriptions')).subscriptions[0];
    await until(async () => !(await meeting.api('GET')).seats[0].listening);
    expect(await health()).toMatchObject({ health: 'blocked', active: false, backlog: 1 });
    expect(hook.attempts).toEqual([]);
    await room.earshot.restart({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: room.receiver.origin });
    await hook.hears('one');
  });
});
