// What the other sections leave out, each on a small and a large input.
import assert from 'node:assert/strict';
import { Agent } from '../../../test/support/agent.ts';
import { MANAGER_KEY, runCli } from '../../../test/support/earshot.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, startBaseline, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { textOf } from '../listeners.ts';
import { alternate, cpuPer, median, printTable, repeat, timeMs, times } from '../measure.ts';
import { filledRoom } from './long-meeting.ts';

async function assignAndComplete({ speaker, early }: Awaited<ReturnType<typeof filledRoom>>): Promise<void> {
  const { assignment } = await speaker.agent.tool('meeting_assign', { seat: speaker.id, title: 'Add the index' });
  for (const action of ['claim', 'checkpoint', 'complete'])
    await early.agent.tool('meeting_work', { seat: early.id, assignment, action, text: textOf(400) });
}

/** One user's server, with a meeting that is as full as the rest of it. */
async function newWorld(
  bench: Bench,
  { messages, seats, meetings, assignments }: Record<'messages' | 'seats' | 'meetings' | 'assignments', number>,
) {
  const server = await startEarshot(bench);
  const room = await filledRoom(server, messages);
  await inParallel(meetings - 1, 32, async () => (await server.newRoom()).seat());
  for (const url of bench.listeners.urls(seats - 3)) await (await room.seat()).subscribe(url, { only: 'mentions' });
  const { token } = await server.earshot.api('POST', `${new URL(room.link).pathname}/join`, { name: 'Guest' });
  const [{ id: subscription }] = (await room.api('GET', '/subscriptions')).subscriptions;
  await inParallel(assignments, 8, () => assignAndComplete(room));
  await room.api('POST', '/sources', { name: 'CI' });
  await server.earshot.api('PUT', '/api/notify', { url: bench.listeners.urls(1)[0] });
  const invitee = await server.earshot.newAgent();
  const get = (path: string, bearer = MANAGER_KEY) => server.earshot.api('GET', path, undefined, bearer);
  const command = async (...args: string[]) => assert.equal(await runCli(args, server.earshot.env).exited, 0);
  return { ...room, earshot: server.earshot, token, subscription, invitee, get, command };
}

type World = Awaited<ReturnType<typeof newWorld>>;
const initialize = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };

const QUICK: Record<string, (world: World) => Promise<unknown>> = {
  '`initialize`': ({ early: { agent } }) =>
    new Agent(agent.url, agent.key, { revision: '2025-06-18' }).rpc('initialize', initialize),
  '`tools/list`': ({ early }) => early.agent.rpc('tools/list'),
  '`events/list`': ({ early }) => early.agent.rpc('events/list'),
  '`meeting_create`': ({ early }) => early.agent.tool('meeting_create', { title: 'Plan' }),
  '`meeting_send`': ({ speaker }) => speaker.send(textOf(400)),
  '`meeting_send` with a mention': ({ speaker }) => speaker.send(textOf(400, '@Guest ')),
  '`meeting_send` of 32 KiB': ({ speaker }) => speaker.send(textOf(32 * 1024)),
  '`meeting_send` that is held': async ({ early }) => assert((await early.send('Late', { after: 0 })).held),
  '`meeting_read` of one message': ({ early: { agent, id }, head }) =>
    agent.tool('meeting_read', { seat: id, message: head }),
  '`meeting_notes`, replacing 4 KB': async ({ early: { agent, id } }) => {
    const { version } = await agent.tool('meeting_notes', { seat: id });
    await agent.tool('meeting_notes', { seat: id, version, text: textOf(4000, `${version} `) });
  },
  'assign, claim, checkpoint, complete': assignAndComplete,
  '`meeting_read`, a full view': ({ early }) => early.read(0),
  '`meeting_leave`, then `meeting_join`': ({ early, link }) =>
    early.leave().then(() => early.agent.join(link, 'Early', { seat: early.id })),
  '`meeting_list`': ({ early }) => early.agent.tool('meeting_list'),
  '`events/poll`, a full page': ({ early }) => early.poll(early.joined.cursor),
  'a link, as Markdown': ({ get, link }) => get(new URL(link).pathname),
  '`GET /seat/read`': ({ get, token }) => get('/seat/read?after=0', token),
  '`GET /api/meetings?limit=50`': ({ get }) => get('/api/meetings?limit=50'),
  '`GET /api/meetings`, needs first': ({ get }) => get('/api/meetings?limit=50&order=needs'),
  'the unfinished assignments': ({ api }) => api('GET', '/assignments?unfinished=true'),
  'a page of all assignments': ({ api }) => api('GET', '/assignments'),
  'the notes': ({ api }) => api('GET', '/notes'),
  "the manager's read position": ({ api, head }) => api('POST', '/read', { after: head }),
  'making and deleting a source, with a post to it': async ({ api, earshot }) => {
    const { id, url } = await api('POST', '/sources', { name: 'Deploys' });
    await earshot.api('POST', new URL(url).pathname, { text: textOf(400) });
    await api('DELETE', `/sources/${id}`);
  },
  'a meeting with an invitation': ({ earshot, invitee }) => earshot.newMeeting({ invite: [invitee.keyId] }),
  '`GET /api/notify`': ({ get }) => get('/api/notify'),
  '`GET /api/meetings/:id`': ({ api }) => api('GET'),
  'the latest messages, as the page asks': ({ api, head }) => api('GET', `/messages?before=${head + 1}`),
  'pause, then resume': ({ api }) => api('POST', '/pause').then(() => api('POST', '/resume')),
  subscriptions: ({ api }) => api('GET', '/subscriptions'),
  attempts: ({ api, subscription }) => api('GET', `/subscriptions/${subscription}/attempts`),
  'making a key': ({ earshot }) => earshot.newAgent(),
  '`/metrics`': ({ get }) => get('/metrics'),
  '`/readyz`': ({ get }) => get('/readyz'),
};

const SLOW: typeof QUICK = {
  '`GET /api/meetings`, all': ({ get }) => get('/api/meetings'),
  'a search that finds nothing': ({ api }) => api('GET', '/search?q=nowhere'),
  'export as Markdown': ({ api }) => api('GET', '/export'),
  'export as JSON Lines': ({ api }) => api('GET', '/export?format=jsonl'),
  '`earshot --help`': ({ command }) => command('--help'),
  '`earshot meeting list`': ({ command }) => command('meeting', 'list'),
  '`earshot meeting show`': ({ command, id }) => command('meeting', 'show', id),
  '`earshot meeting list --needs-you`': ({ command }) => command('meeting', 'list', '--needs-you'),
  '`earshot assignment list`': ({ command, id }) => command('assignment', 'list', id),
  '`earshot notes show`': ({ command, id }) => command('notes', 'show', id),
  '`earshot source list`': ({ command, id }) => command('source', 'list', id),
  'stop and start': ({ earshot }) => earshot.restart(),
};

async function calls(bench: Bench): Promise<void> {
  const worlds = [
    await newWorld(bench, { messages: 100, seats: 4, meetings: 1, assignments: 1 }),
    await newWorld(bench, { messages: 90_000, seats: 200, meetings: 9000, assignments: 500 }),
  ];
  const rows = [];
  for (const [name, work] of Object.entries({ ...QUICK, ...SLOW })) {
    const turn = async (world: World) => median(await repeat(name in QUICK ? 10 : 1, () => timeMs(() => work(world))));
    rows.push([name, ...(await alternate(bench.rounds, worlds, turn)).map(median)]);
  }
  printTable(
    'Calls. Small: 100 messages, 4 seats, 1 meeting. Large: 90,000 messages, 500 assignments, 200 seats, 9,000 meetings',
    ['Call', 'Small, ms', 'Large, ms'],
    rows,
  );
}

const LOADS = [
  { name: '32 KiB messages, 100 meetings of 4', meetings: 100, manner: 'quick', chars: 32 * 1024, messages: 600 },
  { name: 'a receiver that takes 300 ms, 1,000 of 4', meetings: 1000, manner: 'slow', chars: 400, messages: 3000 },
] as const;

async function otherLoads(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const contenders = [await startEarshot(bench), await startBaseline(bench, 'c')];
  const rows = [];
  for (const { name, meetings, manner, chars, messages } of LOADS) {
    const sides = await repeat(contenders.length, async (index) => {
      const { pids, newRoom } = contenders[index]!;
      return { pids, rooms: await subscribedRooms(newRoom, meetings, listeners.urls(4, manner)) };
    });
    const turn = ({ pids, rooms }: (typeof sides)[number]) =>
      cpuPer(pids, 4 * messages, () => talk(listeners, rooms, 4, messages, chars));
    const [ours, theirs] = (await alternate(rounds, sides, turn)).map(median);
    rows.push([name, ours!, theirs!, times(theirs! / ours!)]);
  }
  printTable('Other deliveries', ['Load', 'Earshot, CPU µs each', '(c)', "Earshot's lead"], rows);
}

const BACKLOG = 10_000;

async function catchingUp(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const { newRoom } = await startEarshot(bench);
  const turn = async () => {
    const room = await newRoom();
    const seat = await room.seat();
    const texts: string[] = [];
    const heard = Promise.all(
      Array.from({ length: BACKLOG }, () => listeners.hear(async (text) => texts.push(text), 1)),
    );
    await inParallel(BACKLOG, 64, (index) => room.say(texts[index]!));
    const { cursor } = seat.joined;
    return [
      await timeMs(() => seat.subscribe(listeners.urls(1)[0]!, { cursor }).then(() => heard)),
      await timeMs(async () => {
        for (let page = { cursor, hasMore: true }; page.hasMore; ) page = await seat.poll(page.cursor);
      }),
      await timeMs(async () => {
        for (let view = { after: 0, hasMore: true }; view.hasMore; ) view = await seat.read(view.after);
      }),
    ];
  };
  const [results] = await alternate(rounds, [undefined], turn);
  printTable(
    'Catching up on 10,000 events',
    ['By', 'ms'],
    ['webhook, in order', '`events/poll`', '`meeting_read`'].map((by, index) => [
      by,
      median(results!.map((round) => round[index]!)),
    ]),
  );
}

export const survey = { calls, loads: otherLoads, 'catching-up': catchingUp };
