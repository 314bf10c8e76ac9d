import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TASKS } from './support/agent.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '20,20,20' });

/** Seeded coin tosses. Each party has its own, so that one's pace does not change another's luck. */
function coin(seed: number) {
  const tosses = fc.sample(fc.noBias(fc.nat(99)), { seed, numRuns: 997 });
  let next = 0;
  return (percent: number) => tosses[next++ % tosses.length] < percent;
}

const isClosing = (message) => message?.kind === 'closed';

/** Pulls until the meeting closes. Some answers are thrown away as if lost, and some requests hung up on. */
async function pull(position, toss, fetch) {
  const heard: any[] = [];
  while (!isClosing(heard.at(-1))) {
    const signal = toss(20) ? AbortSignal.timeout(3) : undefined;
    const answer = await fetch(position, signal).catch((error) =>
      signal?.aborted ? undefined : Promise.reject(error),
    );
    if (!answer || toss(25)) continue;
    heard.push(...answer.messages);
    position = answer.after;
  }
  return heard;
}

const LISTENERS = {
  async webhook(seat, toss) {
    const hook = room.receiver.hook((_, response) => (toss(10) ? void response.destroy() : toss(10) ? 503 : 200));
    await seat.subscribe(hook.url, { cursor: seat.joined.cursor });
    await until(() => hook.taken.some(({ body }) => isClosing(body.data?.message)), 50_000);
    return hook.taken.flatMap(({ body }) => body.data?.message ?? []);
  },
  longPoll: (seat, toss) => pull(seat.joined.after, toss, (after, signal) => seat.wait(after, {}, signal)),
  task: (plain, toss) =>
    pull(plain.joined.after, toss, async (after, signal) => {
      const seat = plain.as({ extensions: [TASKS], userAgent: 'claude-code/2' });
      const answer = await seat.wait(after, {}, signal);
      return answer.taskId
        ? (await seat.agent.rpc('tasks/get', { taskId: answer.taskId }, signal)).result?.structuredContent
        : answer;
    }),
  poll: (seat, toss) =>
    pull(seat.joined.cursor, toss, async (cursor) => {
      const polled = await seat.poll(cursor, { maxEvents: 3 });
      return { messages: polled.events.map(({ data }) => data.message), after: polled.cursor };
    }),
  stream: (seat, toss) =>
    pull(seat.joined.cursor, toss, async (cursor) => {
      const stream = await seat.stream({ cursor });
      await until(() => stream.of('event').length > 0);
      stream.close();
      const events = stream.of('event').slice(0, 5);
      return { messages: events.map(({ data }) => data.message), after: events.at(-1).cursor };
    }),
};

test.each([1, 2, 3])('every kind of listener ends with the same transcript, with seed %i', async (seed) => {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const guest = (await call('POST', `${meeting.link}/join`, { name: 'guest' })).body;
  const asGuest = async (method, path, body?, signal?) =>
    (await call(method, room.earshot.url + path, body, { authorization: `Bearer ${guest.token}` }, signal)).body;
  const speakers = [meeting.say, (text, more) => asGuest('POST', '/seat/send', { text, ...more })];
  const hearing = {
    guest: pull(guest.after, coin(seed), (after, signal) =>
      asGuest('GET', `/seat/wait?after=${after}`, undefined, signal),
    ),
  };
  for (const [name, listen] of Object.entries(LISTENERS)) {
    const seat = await meeting.seat(name);
    speakers.push((text, more) => seat.send(text, more));
    hearing[name] = listen(seat, coin(seed * 100 + speakers.length));
  }

  const toss = coin(-seed);
  const turns = fc.sample(fc.noBias(fc.nat(speakers.length - 1)), { seed, numRuns: 120 });
  const sending: Promise<unknown>[] = [];
  for (const [turn, speaker] of turns.entries()) {
    const send = () => speakers[speaker](`turn ${turn}`, { idempotencyKey: `turn ${turn}` });
    sending.push(send(), ...(toss(20) ? [send()] : []));
    if (toss(50)) await Promise.all(sending);
  }
  await Promise.all(sending);
  await meeting.api('POST', '/close');

  const { messages } = await meeting.api('GET', '/messages');
  expect(messages).toHaveLength(turns.length + 1);
  for (const [name, heard] of Object.entries(hearing))
    expect(await heard, name).toEqual(messages.filter(({ from }) => from !== name));
});
