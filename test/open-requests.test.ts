import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newMeetingId, newSeatId } from '../src/base/ids.ts';
import { serveConnections } from '../src/http/connections.ts';
import { OpenRequests } from '../src/http/open-requests.ts';
import { Agent, Seat, TASKS } from './support/agent.ts';
import type { Meeting } from './support/earshot.ts';
import { rawConnection } from './support/raw-http.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range, until } from './support/until.ts';

// A server that kept the padding below would run out of this heap.
const room = useRoom({ NODE_OPTIONS: '--max-old-space-size=96' });
const PADDING = 'x'.repeat(1_000_000);

const guestsOf = ({ link }: Meeting, count: number) =>
  inParallel(count, 4, async () => {
    const view = await room.earshot.api('POST', `${new URL(link).pathname}/join`, { name: 'Guest' });
    return new Seat(new Agent(room.earshot.url, view.token), view);
  });

describe('held requests', () => {
  test('keep nothing of a parameter that is not used', async () => {
    const meeting = await room.earshot.newMeeting();
    const guests = await guestsOf(meeting, 12);
    const streams = await inParallel(120, 4, (index) => guests[index % 12].stream({ unused: PADDING }));
    await meeting.say('hello');
    await until(() => streams.every(({ of }) => of('event').length === 1));
    for (const stream of streams) stream.close();
  });

  test("share 8 MiB among a meeting's guests for what they do keep, and get it back", async () => {
    const [meeting, other] = [await room.earshot.newMeeting(), await room.earshot.newMeeting()];
    const guests = await guestsOf(meeting, 2);
    const padded = (seat: Seat) => seat.stream({ arguments: { seat: seat.id, more: PADDING } });
    const streams = await inParallel(8, 1, (index) => padded(guests[index % 2]));
    await expect(padded(guests[0])).rejects.toThrow("8 MiB in the bodies of open requests for a meeting's guests");

    await guests[0].send('an ordinary request still fits');
    streams.push(await padded(await meeting.seat('Ada')), await padded((await guestsOf(other, 1))[0]));
    streams[0].close();
    streams.push(await until(() => padded(guests[0])));
    for (const stream of streams) stream.close();
  });

  test('are four for one task, and further polls are answered at once', async () => {
    const meeting = await room.earshot.newMeeting();
    const seat = await meeting.seat('Ada', { name: 'claude-code', extensions: [TASKS] });
    const { taskId } = await seat.wait(seat.joined.after);
    const statuses: string[] = [];
    const polls = range(30).map(() =>
      seat.agent.rpc('tasks/get', { taskId }).then(({ status }) => statuses.push(status)),
    );
    await until(() => statuses.length === 26, 10_000);
    await room.earshot.holding('task', 4);
    await meeting.say('hello');
    await Promise.all(polls);
    expect(statuses).toEqual([...Array(26).fill('working'), ...Array(4).fill('completed')]);
  });

  test('end with their connection, also when they were sent ahead of their turn', async () => {
    const meeting = await room.earshot.newMeeting();
    const guests = await guestsOf(meeting, 3);
    const connection = await rawConnection(room.earshot.url);
    for (const { agent } of guests)
      connection.send('GET', '/seat/wait?after=3', { authorization: `Bearer ${agent.key}` });
    await until(() => room.earshot.metric('earshot_listeners{kind="long_poll"}'));
    connection.socket.destroy();
    await room.earshot.holding('long_poll', 0);
  });
});

describe('open requests', () => {
  const forever = () => new Promise<never>(() => {});
  const guest = (meetingId: string, seat = newSeatId(meetingId)) => ({ credential: `guest_${seat}`, seat });

  test('are 12,000 for a credential, and one that fails makes room', async () => {
    const open = new OpenRequests();
    for (const _ of range(11_999)) open.during({ credential: 'a' }, {}, forever);
    await expect(open.during({ credential: 'a' }, {}, () => Promise.reject(new Error('own')))).rejects.toThrow('own');
    open.during({ credential: 'a' }, {}, forever);
    expect(() => open.during({ credential: 'a' }, {}, forever)).toThrow('12,000 open requests for a credential');
    expect(await open.during({ credential: 'b' }, {}, async () => 'served')).toBe('served');
  });

  test("are 100 for a guest and 2,500 for a meeting's guests, counting each message of a batch", () => {
    const [open, meetingId] = [new OpenRequests(), newMeetingId()];
    const guests = range(25).map(() => guest(meetingId));
    for (const one of guests) for (const _ of range(5)) open.during(one, Array(20).fill({}), forever);
    expect(() => open.during(guests[0], {}, forever)).toThrow('100 open requests for a guest');
    expect(() => open.during(guest(meetingId), {}, forever)).toThrow("2,500 open requests for a meeting's guests");
    open.during(guest(newMeetingId()), {}, forever);
  });
});

describe('connections', () => {
  async function serverWithRoomFor(mostIdle: number) {
    const held: ServerResponse[] = [];
    const server = createServer({ keepAliveTimeout: 60_000 });
    serveConnections(server, mostIdle, ({ url }, response) =>
      url === '/hold' ? held.push(response) : response.end(url),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return { held, open: () => rawConnection(`http://127.0.0.1:${(server.address() as AddressInfo).port}`) };
  }

  test('past the limit the longest idle is closed, and never one with a held request', async () => {
    const { held, open } = await serverWithRoomFor(3);
    const waiting = await inParallel(10, 1, async (index) => {
      const connection = (await open()).send('GET', '/hold');
      return until(() => held.length > index && connection);
    });
    const used = (await open()).send('GET', '/once');
    await until(() => used.received.endsWith('/once'));
    const idle = [used, ...(await inParallel(5, 1, open))];
    await until(() => idle.slice(0, 3).every(({ socket }) => socket.closed));
    expect([...idle.slice(3), ...waiting].filter(({ socket }) => socket.closed)).toEqual([]);
    idle[5].send('GET', '/served');
    await until(() => idle[5].received.endsWith('/served'));
  });

  test('requests sent ahead are answered in order, 16 at most', async () => {
    const { held, open } = await serverWithRoomFor(3);
    const [patient, greedy] = [(await open()).send('GET', '/hold'), (await open()).send('GET', '/hold')];
    await until(() => held.length === 2);
    for (const index of range(16)) patient.send('GET', `/${index}.`);
    for (const index of range(17)) greedy.send('GET', `/${index}.`);
    await until(() => greedy.socket.closed);
    for (const response of held) response.end();
    await until(() => patient.received.endsWith('/15.'));
    expect(patient.received.match(/(?<=\n\/)\d+/g)!.map(Number)).toEqual(range(16));
  });
});
