import { expect, test } from 'vitest';
import { keys, shardOf } from '../src/redis/keys.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range, until } from './support/until.ts';
import { assign, failure, work } from './support/work.ts';

const room = useRoom();

async function team(fields = {}) {
  const meeting = await room.earshot.newMeeting(fields);
  const [ann, bob, cy] = [await meeting.seat('Ann'), await meeting.seat('Bob'), await meeting.seat('Cy')];
  const head = async () => (await meeting.api('GET')).head;
  const detail = (number = 1) => meeting.api('GET', `/assignments/${number}`);
  /** Whether anything after a position wakes a seat that listens for what is relevant. */
  const wakes = async (seat, after) =>
    (await seat.wait(after, { only: 'relevant', background: true })).taskId === undefined;
  return { meeting, ann, bob, cy, head, detail, wakes };
}

test('work goes from its asker to an owner and back, and each change wakes only whom it concerns', async () => {
  const { meeting, ann, bob, cy, head, wakes } = await team();
  const woken = async (step: () => Promise<unknown>) => {
    const before = await head();
    await step();
    const each = [await wakes(ann, before), await wakes(bob, before), await wakes(cy, before)];
    return ['Ann', 'Bob', 'Cy'].filter((_, index) => each[index]);
  };
  expect(await woken(() => assign(ann, 'Port the parser', { text: 'To Rust.\n\nKeep the API.', to: '@bob' }))).toEqual([
    'Bob',
  ]);
  expect(await woken(() => work(bob, 1, 'claim'))).toEqual([]);
  expect(await woken(() => work(bob, '#1', ' Checkpoint', 'Lexer done.'))).toEqual([]);
  expect(await woken(() => work(bob, 1, 'ask', 'Which edition?'))).toEqual(['Ann']);
  expect(await woken(() => work(ann, 1, 'answer', '2024'))).toEqual(['Bob']);
  expect(await woken(() => work(bob, 1, 'release'))).toEqual(['Ann', 'Cy']);
  expect(await work(cy, 1, 'claim')).toMatchObject({
    assignment: 1,
    status: 'working',
    owner: 'Cy',
    text: 'To Rust.\n\nKeep the API.',
    checkpoint: 'Lexer done.',
    question: 'Which edition?',
    answer: '2024',
  });
  expect(await woken(() => work(cy, 1, 'complete', 'Merged.'))).toEqual(['Ann']);
  expect(await woken(() => assign(ann, 'For anyone'))).toEqual(['Bob', 'Cy']);
  expect(await woken(() => assign(ann, 'For myself', { to: 'Ann' }))).toEqual([]);

  const { messages } = await meeting.api('GET', '/messages');
  expect(messages.map(({ assignment }) => assignment)).toEqual([1, 1, 1, 1, 1, 1, 1, 1, 2, 3]);
  expect(messages[7]).toMatchObject({
    from: 'Cy',
    to: ['Ann'],
    text: 'Assignment 1 is completed: Port the parser\n\nMerged.',
  });
});

test('of simultaneous claims one wins, and the others are told who', async () => {
  const { meeting, ann } = await team();
  const seats = await inParallel(8, 8, (index) => meeting.seat(`Worker ${index}`));
  await assign(ann, 'One job');
  const claims = await Promise.allSettled(seats.map((seat) => work(seat, 1, 'claim')));
  const won = claims.flatMap((claim) => (claim.status === 'fulfilled' ? claim.value.owner : []));
  expect(won).toHaveLength(1);
  for (const claim of claims.filter((each) => each.status === 'rejected'))
    expect(claim.reason).toMatchObject({ code: 'conflict', message: expect.stringContaining(`held by ${won[0]}`) });
});

test('a step that is not allowed says why and changes nothing', async () => {
  const { ann, bob, cy, head, detail } = await team();
  const refused = async (call: () => Promise<unknown>, code: string, words: string) => {
    const before = [await head(), await detail()];
    expect(await failure(call())).toMatchObject({ code, message: expect.stringContaining(words) });
    expect([await head(), await detail()]).toEqual(before);
  };
  await assign(ann, 'Job', { to: 'Bob' });
  await refused(() => assign(ann, 'Job', { to: 'Dee' }), 'invalid_argument', 'Ann, Bob, Cy');
  await refused(() => assign(ann, 'Job', { maxMinutes: 0 }), 'invalid_argument', 'maxMinutes');
  await refused(() => work(cy, 1, 'claim'), 'conflict', 'is for Bob');
  await refused(() => work(bob, 2, 'claim'), 'not_found', 'no assignment');
  await refused(() => work(bob, 1, 'complete'), 'conflict', 'claim it first');
  await work(bob, 1, 'claim');
  for (const action of ['checkpoint', 'ask', 'complete', 'fail', 'release'])
    await refused(() => work(ann, 1, action, 'x'), 'conflict', 'held by Bob');
  await refused(() => work(bob, 1, 'checkpoint', 'é'.repeat(4097)), 'too_large', '8 KiB');
  await refused(() => work(bob, 1, 'checkpoint', ' '), 'invalid_argument', 'text: is needed');
  await refused(() => work(ann, 1, 'answer', 'x'), 'conflict', 'no open question');
  await work(bob, 1, 'ask', 'Well?');
  await refused(() => work(bob, 1, 'ask', 'And?'), 'conflict', 'paused until Ann or the manager');
  await refused(() => work(bob, 1, 'answer', 'Yes.'), 'conflict', 'is yours');
  await refused(() => work(cy, 1, 'answer', 'Yes.'), 'conflict', 'only Ann or the manager');
  await work(bob, 1, 'fail', 'No disk.');
  for (const action of ['claim', 'complete']) await refused(() => work(bob, 1, action), 'conflict', 'ended as failed');
});

test('a repeated step has no second effect, and tells how things stand now', async () => {
  const { meeting, ann, bob, cy, head } = await team();
  const key = { idempotencyKey: '1' };
  await ann.send('The same key as a send.', key);
  const first = await assign(ann, 'Job', key);
  await work(bob, 1, 'claim', undefined, key);
  const before = await head();
  expect(await assign(ann, 'Job', key)).toEqual(first);
  expect((await work(bob, 1, 'claim')).status).toBe('working');
  expect((await failure(work(bob, 1, 'complete', 'Done.', key))).code).toBe('idempotency_conflict');
  expect((await failure(assign(ann, 'Another', key))).code).toBe('idempotency_conflict');
  expect(await head()).toBe(before);

  await meeting.api('POST', '/assignments/1/release');
  await work(cy, 1, 'claim');
  expect(await work(bob, 1, 'claim', undefined, key)).toMatchObject({
    owner: 'Cy',
    next: expect.stringContaining('stop'),
  });
  for (const _ of range(2)) expect((await work(cy, 1, 'complete', 'Done.', key)).status).toBe('completed');
});

test.each(['leaves', 'is removed', 'is revoked'])('when its owner %s, a successor resumes the work', async (how) => {
  const { meeting, ann, bob, cy, head, detail, wakes } = await team();
  await assign(ann, 'Held', { to: 'Bob' });
  await assign(ann, 'Offered', { to: 'Bob' });
  await work(bob, 1, 'claim');
  await work(bob, 1, 'checkpoint', 'Half.');
  await work(bob, 1, 'ask', 'Left over?');
  const before = await head();
  if (how === 'leaves') await bob.leave();
  else if (how === 'is removed') await meeting.api('POST', `/seats/${bob.id}/remove`);
  else await room.earshot.api('DELETE', `/api/keys/${bob.keyId}`);

  for (const number of [1, 2])
    expect(await detail(number)).toMatchObject({
      status: 'open',
      owner: null,
      to: null,
      question: null,
      needsYou: false,
    });
  expect(await wakes(cy, before)).toBe(true);
  expect((await work(cy, 1, 'claim')).checkpoint).toBe('Half.');
  if (how === 'leaves') await bob.agent.join(meeting.link, 'Bob', { seat: bob.id });
  await failure(work(bob, 1, 'complete', 'Late.'));
  expect(await detail()).toMatchObject({ status: 'working', owner: 'Cy', result: null });
});

test('the ceiling parks the work, its owner cannot lift it, and an answer grants the same time again', async () => {
  const { meeting, ann, bob, cy, head, detail } = await team();
  await assign(ann, 'Long', { maxMinutes: 0.01 });
  await assign(ann, 'Endless', { maxMinutes: null });
  await work(cy, 2, 'claim');
  expect(await detail(2)).toMatchObject({ maxMinutes: null, ceilingAt: null });

  const start = await head();
  await work(bob, 1, 'claim');
  const asked = (await ann.wait(start, { only: 'relevant' })).messages.at(-1);
  expect(asked).toMatchObject({
    role: 'room',
    assignment: 1,
    text: expect.stringContaining('ceiling of 0.01 minutes'),
  });
  expect(await work(bob, 1, 'checkpoint', 'Kept.')).toMatchObject({
    status: 'input_required',
    next: expect.stringContaining('pause'),
  });
  await work(bob, 1, 'release');
  expect((await work(bob, 1, 'claim')).status).toBe('input_required');

  const { ceilingAt, updatedAt } = await meeting.api('POST', '/assignments/1/answer', { text: 'Go on.' });
  expect(Date.parse(ceilingAt) - Date.parse(updatedAt)).toBe(600);
  await until(async () => (await detail()).status === 'input_required');
  expect(await detail()).toMatchObject({ checkpoint: 'Kept.', needsYou: true });
});

test('a question stops the clock, and its answer starts it with the time that was left', async () => {
  const { ann, bob, detail } = await team();
  await assign(ann, 'Job');
  await work(bob, 1, 'claim');
  const claimed = await detail();
  expect(Date.parse(claimed.ceilingAt) - Date.parse(claimed.updatedAt)).toBe(120 * 60_000);
  await work(bob, 1, 'ask', 'Well?');
  const asked = await detail();
  await work(ann, 1, 'answer', 'Yes.');
  const answered = await detail();
  expect(asked.ceilingAt).toBeNull();
  expect(Date.parse(answered.ceilingAt) - Date.parse(claimed.ceilingAt)).toBe(
    Date.parse(answered.updatedAt) - Date.parse(asked.updatedAt),
  );
});

test('a pause holds back new work and loses no result, and checkpoints spend no budget', async () => {
  const { meeting, ann, bob } = await team({ budget: 2 });
  await assign(ann, 'First');
  await work(bob, 1, 'claim');
  for (const index of range(3)) await work(bob, 1, 'checkpoint', `Step ${index}`);
  expect(await meeting.api('GET')).toMatchObject({ status: 'open', budgetUsed: 1 });
  await assign(ann, 'Second');
  expect((await failure(assign(ann, 'Third'))).code).toBe('meeting_paused');
  expect((await failure(work(bob, 2, 'claim'))).code).toBe('meeting_paused');
  expect((await work(bob, 1, 'complete', 'Done.')).status).toBe('completed');
  await meeting.api('POST', '/assignments', { title: 'From the manager' });
  expect(await meeting.api('GET')).toMatchObject({ status: 'open', budgetUsed: 0 });
});

test('the manager lists, assigns, answers, releases and cancels, and no other user can', async () => {
  const { meeting, ann, bob, head, detail, wakes } = await team();
  const created = await meeting.api('POST', '/assignments', { title: 'Audit', text: 'All of it.', to: 'ann' });
  expect(created).toMatchObject({ assignment: 1, asker: 'manager', to: 'Ann', status: 'open', text: 'All of it.' });
  await work(ann, 1, 'claim');
  await work(ann, 1, 'ask', 'Vendored code too?');
  const { questionSeq, needsYou } = await detail();
  expect(needsYou).toBe(true);
  await meeting.api('POST', '/assignments/1/answer', { text: 'No.', questionSeq });
  await work(ann, 1, 'ask', 'Delete it?');
  await expect(meeting.api('POST', '/assignments/1/answer', { text: 'No.', questionSeq })).rejects.toThrow(
    'newer question',
  );
  expect(await meeting.api('POST', '/assignments/1/release')).toMatchObject({ status: 'open', needsYou: false });

  await assign(ann, 'Second');
  await work(bob, 2, 'claim');
  const before = await head();
  for (const _ of range(2))
    expect(await meeting.api('POST', '/assignments/2/cancel', { text: 'Not now.' })).toMatchObject({
      status: 'cancelled',
      result: 'Not now.',
    });
  expect([await head(), await wakes(ann, before), await wakes(bob, before)]).toEqual([before + 1, true, true]);
  const numbers = async (query = '') =>
    (await meeting.api('GET', `/assignments${query}`)).assignments.map(({ assignment }) => assignment);
  expect([await numbers(), await numbers('?unfinished=true'), await numbers('?after=1')]).toEqual([[1, 2], [1], [2]]);

  const { managerKey } = await room.earshot.newUser();
  for (const [method, path, body] of [
    ['GET', '/assignments'],
    ['GET', '/assignments/1'],
    ['POST', '/assignments', { title: 'Mine' }],
    ['POST', '/assignments/1/cancel', {}],
  ] as const) {
    expect((await room.earshot.request(method, `/api/meetings/${meeting.id}${path}`, body, managerKey)).status).toBe(
      404,
    );
  }
});

test('a meeting has 100 unfinished assignments at most, closing cancels them, and deleting leaves no timer', async () => {
  const { meeting, ann, bob, detail } = await team({ budget: null });
  await inParallel(100, 10, (index) => assign(ann, `Job ${index}`));
  expect((await failure(assign(ann, 'One more'))).code).toBe('limit_reached');
  await work(bob, 1, 'claim');
  await work(bob, 1, 'complete');
  await assign(ann, 'One more');
  await work(bob, 2, 'claim');
  expect(await meeting.api('GET', '/assignments')).toMatchObject({ after: 100, hasMore: true });

  await meeting.api('POST', '/close');
  expect((await meeting.api('GET', '/assignments?unfinished=true')).assignments).toEqual([]);
  expect([(await detail(1)).status, (await detail(2)).status]).toEqual(['completed', 'cancelled']);
  expect((await meeting.api('GET', '/messages')).messages.at(-1).kind).toBe('closed');

  const other = await team();
  await assign(other.ann, 'Job');
  await work(other.bob, 1, 'claim');
  const timersOf = async ({ id }) =>
    (await room.earshot.withRedis((redis) => redis.zrange(keys.inShard(shardOf(id), 'timers'), 0, -1))).filter((name) =>
      name.includes(id),
    );
  expect(await timersOf(other.meeting)).toHaveLength(1);
  await other.meeting.api('DELETE');
  expect([await timersOf(meeting), await timersOf(other.meeting)]).toEqual([[], []]);
});

test('an agent with only the link assigns, works, follows and cancels', async () => {
  const { meeting, ann } = await team();
  const request = room.earshot.request.bind(room.earshot);
  const { token } = (await request('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' }, null)).body;
  const post = async (path: string, body?: unknown, headers = {}) =>
    (await request('POST', `/seat${path}`, body, token, headers)).body;
  const plain = { 'content-type': 'text/plain' };

  const { taskId } = await post('/assign?title=Review&maxMinutes=5', 'Say "yes".\n', plain);
  expect((await work(ann, 1, 'claim')).text).toBe('Say "yes".');
  expect((await request('GET', `/seat/task?taskId=${taskId}`, undefined, token)).body).toMatchObject({
    status: 'working',
    owner: 'Ann',
  });
  expect((await post('/task/cancel', { taskId })).status).toBe('cancelled');

  await assign(ann, 'Job');
  expect((await post('/work?assignment=2&action=claim')).owner).toBe('Guest');
  expect((await post('/work?assignment=2&action=checkpoint', '$HOME', plain)).checkpoint).toBe('$HOME');
  expect((await post('/work', { assignment: 2, action: 'complete' })).status).toBe('completed');
});
