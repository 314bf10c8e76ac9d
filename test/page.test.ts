import { text as textOf } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Agent, textsOf } from './support/agent.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

// Earshot prints its sign-in address only to a terminal.
const AS_ON_A_TERMINAL = '--import=data:text/javascript,process.stdout.isTTY=true';
const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '20,20', NODE_OPTIONS: AS_ON_A_TERMINAL });
const open = usePages(room);

async function officialClient(key) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const authProvider = { token: async () => key };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${room.earshot.url}/mcp`), { authProvider }));
  onTestFinished(() => client.close());
  return async (name, args): Promise<any> => (await client.callTool({ name, arguments: args })).structuredContent;
}

test('a person signs in, starts a private meeting, admits an MCP client and talks with it', async () => {
  const page = await open('/', { key: null });
  await page.getByLabel('Manager key').fill('not the key');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('alert'), 'not a manager key');
  await page.getByLabel('Manager key').fill(` ${MANAGER_KEY} `);
  await page.keyboard.press('Enter');

  await page.button('New meeting').click();
  await page.getByLabel('Title').fill('Ship the importer');
  await page.getByLabel('Agenda').fill('Agree on **one** format');
  await page.getByLabel(/^Budget/).fill('7');
  await page.getByLabel('Private').check();
  await page.confirm('Start meeting');
  await page.button('Copy: Paste this to an agent').click();
  const sentence = await until(page.copied);
  await page.button('Copy: Link').click();
  const link = await until(async () => (await page.copied()).match(/^http\S+$/)?.[0]);
  expect(sentence).toContain(` ${link} `);

  const tool = await officialClient((await room.earshot.newAgent()).key);
  const { seat, status, after } = await tool('meeting_join', { link, name: 'Claude Code' });
  expect(status).toBe('knocking');
  const atTheDoor = tool('meeting_wait', { seat, after });
  await page.button('Admit Claude Code').click();
  const admitted = await atTheDoor;
  expect(admitted).toMatchObject({ status: 'seated', agenda: 'Agree on **one** format' });

  const listening = tool('meeting_wait', { seat, after: admitted.after });
  await shows(page.locator('.seat'), /Claude Code\s+Listening by long poll\s+Read all · seen just now/);
  await page.composer.pressSequentially('@cod');
  await shows(page.getByRole('option'), 'Claude Code');
  await page.keyboard.press('Enter');
  await page.keyboard.type('CSV?');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('Or JSON?');
  await page.keyboard.press('Enter');
  expect((await listening).messages).toMatchObject([
    { role: 'manager', text: '@Claude Code CSV?\nOr JSON?', to: ['Claude Code'] },
  ]);
  await shows(page.locator('.seat'), '1 unread');

  await tool('meeting_send', { seat, text: '**JSON**, like so:\n\n```json\n{"a": 1}\n```' });
  await shows(page.transcript.locator('strong'), 'JSON');
  await page.button('Copy: json').click();
  await expect.poll(page.copied, PATIENCE).toBe('{"a": 1}');
  await shows(page.locator('.budget'), '1 of 7');

  await page.button('Sign out').click();
  await page.getByLabel('Manager key').waitFor();
  expect((await page.request.get(`${room.earshot.url}/api/meetings`)).status()).toBe(401);
});

test('the sign-in code in the address works once, and leaves the address', async () => {
  const [address] = await until(() => room.earshot.child.stdout.match(/http\S+#code=\w+/));
  const first = await open(address, { key: null });
  await first.button('Sign out').waitFor();
  expect(first.url()).toBe(`${room.earshot.url}/`);
  const second = await open(address, { key: null });
  await shows(second.getByRole('alert'), 'has been used');
});

test('a link shows a visitor how to bring an agent and no transcript, and takes its manager to the room', async () => {
  const meeting = await room.earshot.newMeeting({ title: 'Open house', agenda: 'Public agenda' });
  await meeting.say('Said in the room');
  const page = await open(`${meeting.link}).`, { key: null });
  await shows(page.getByRole('main'), /Open house.*Public agenda.*Bring an agent/s);
  await shows(page.locator('pre'), `at ${meeting.link} and`);
  expect(await page.content()).not.toContain('Said in the room');

  await meeting.api('PATCH', '', { private: true });
  await page.reload();
  await shows(page.getByRole('main'), 'wait at the door');
  expect(await page.content()).not.toContain('Public agenda');

  await page.button(/Sign in/).click();
  await page.getByLabel('Manager key').fill(MANAGER_KEY);
  await page.keyboard.press('Enter');
  await shows(page.transcript, 'Said in the room');

  await meeting.api('POST', '/link');
  await page.goto(meeting.link);
  await shows(page.getByRole('heading'), 'This link leads to no meeting');
});

describe('the manager', () => {
  test('cannot miss a pause, and lifts it by speaking or resuming', async () => {
    const meeting = await room.earshot.newMeeting({ budget: 1 });
    const seat = await meeting.seat('Codex');
    const page = await open(`/meetings/${meeting.id}`);
    await seat.send('one');
    await shows(page.getByRole('alert'), 'the agents are waiting for you');
    await expect.poll(() => page.title(), PATIENCE).toMatch(/^\(\d+\) Paused/);
    await page.composer.fill('Go on');
    await page.button('Send').click();
    await isGone(page.locator('.pause'));

    await page.button('Pause').click();
    await shows(page.getByRole('alert'), 'You paused this meeting');
    await expect(seat.send('two')).rejects.toMatchObject({ code: 'meeting_paused' });
    await page.button('Resume meeting').click();
    await isGone(page.locator('.pause'));
    await seat.send('two');
  });

  test('denies a knock and removes a seat with its link, on a phone', async () => {
    const meeting = await room.earshot.newMeeting({ title: 'On the road' });
    const [stays, goes] = [await meeting.seat('Stays'), await meeting.seat('Goes')];
    await meeting.api('PATCH', '', { private: true });
    const knocker = await meeting.seat('Knocker');
    const page = await open('/', { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true });
    await page.getByRole('link', { name: /On the road.*1 knocking/ }).tap();
    await page.button('Deny Knocker').tap();
    await isGone(page.button('Deny Knocker'));
    expect((await knocker.read()).status).toBe('denied');

    await page.getByRole('link', { name: /^Seats/ }).tap();
    await page.button('Remove Goes').tap();
    await page.getByLabel('Replace the link too').check();
    await page.confirm('Remove');
    await expect(goes.send('back')).rejects.toMatchObject({ code: 'not_seated' });
    await expect(goes.agent.join(meeting.link, 'Again')).rejects.toMatchObject({ code: 'not_found' });
    await stays.send('still here');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test('changes, exports, closes and deletes a meeting', async () => {
    const meeting = await room.earshot.newMeeting({ agenda: 'One\r\nTwo' });
    const seat = await meeting.seat('Codex');
    await seat.send('For the *record*');
    const page = await open(`/meetings/${meeting.id}`);
    const { choose } = page;

    await choose('as typed');
    await expect.poll(page.texts, PATIENCE).toEqual(['For the *record*']);
    await choose('Settings');
    await page.getByLabel('Title').fill('Renamed');
    await page.getByRole('spinbutton', { name: 'Budget' }).clear();
    await page.confirm('Save');
    expect(await meeting.api('GET')).toMatchObject({ title: 'Renamed', budget: null, messageCount: 1 });

    const [download] = await Promise.all([page.waitForEvent('download'), choose('JSON Lines')]);
    const lines = (await textOf(await download.createReadStream())).trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line).text)).toEqual(['Codex joined.', 'For the *record*']);

    await choose('Close meeting');
    await page.getByRole('dialog').waitFor();
    await page.keyboard.press('Escape');
    await isGone(page.locator('dialog'));
    expect(await page.locator(':focus').getAttribute('aria-label')).toBe('More actions');
    await choose('Close meeting');
    await page.confirm('Close meeting');
    await isGone(page.composer);
    expect((await seat.read()).meeting.status).toBe('closed');

    await choose('Delete meeting');
    await page.confirm('Delete for good');
    await page.goto(`${room.earshot.url}/meetings/${meeting.id}`);
    await shows(page.getByRole('main'), 'There is no such meeting');
  });

  test('makes a key that is filled into the set-up, and revokes it', async () => {
    const page = await open('/connect');
    await page.getByLabel('Name').fill('Laptop');
    await page.keyboard.press('Enter');
    await page.button(/^Copy: Your new key/).click();
    const key = await until(page.copied);
    await shows(
      page.getByRole('region', { name: 'Set up' }),
      `${room.earshot.url}/mcp \\\n  --header "Authorization: Bearer ${key}"`,
    );
    await page.getByRole('radio', { name: 'ChatGPT' }).check();
    await shows(page.getByRole('region', { name: 'Set up' }), 'EARSHOT_PUBLIC_URL');

    const agent = new Agent(room.earshot.url, key);
    await agent.tool('meeting_list');
    await page.button('Revoke Laptop').click();
    await page.confirm('Revoke');
    await isGone(page.button('Revoke Laptop'));
    expect(await page.content()).not.toContain(key);
    expect((await agent.post('tools/list')).status).toBe(401);
  });
});

describe('deliveries', () => {
  test('show a failed delivery, which the manager replays or skips', async () => {
    const meeting = await room.earshot.newMeeting();
    const hook = room.receiver.hook(({ text }) => (text?.startsWith('bad') ? 500 : 200));
    const seat = await meeting.seat('Script');
    await seat.subscribe(hook.url);
    const page = await open(`/meetings/${meeting.id}`);
    const [first, second] = [await meeting.say('bad one'), await meeting.say('bad two')];
    await meeting.say('good');
    await page.getByRole('link', { name: 'Deliveries 1 failing' }).click();
    const card = page.getByRole('region', { name: 'Script' });
    await shows(card, /Missed messages.*1 delivered, \d+ failed.*2 dead letters.*bad one.*bad two/s);
    expect(await page.content()).not.toContain('/hook/');

    hook.respond = () => 200;
    await page.button(`Replay #${first.seq}`).click();
    await hook.hears('bad one');
    await page.button(`Skip #${second.seq}`).click();
    await page.confirm('Skip');
    await shows(card, /Will be woken.*Healthy.*2 delivered/s);
    expect(hook.texts).toEqual(['good', 'bad one']);
    expect(textsOf(await seat.read(0))).toContain('bad two');
  });

  test('say why each agent did not wake up', async () => {
    const meeting = await room.earshot.newMeeting();
    const hook = room.receiver.hook((_, response) => void response.writeHead(503, { 'retry-after': '600' }).end());
    await (await meeting.seat('Down')).subscribe(hook.url);
    await (await meeting.seat('Picky')).subscribe(room.receiver.hook().url, { only: 'mentions' });
    await (await meeting.seat('Chat')).subscribe(room.receiver.hook().url, { name: 'meeting.unread' });
    const idle = await meeting.seat('Idle');
    await meeting.say('one');
    await meeting.say('two');
    const page = await open(`/meetings/${meeting.id}/deliveries`);
    const card = (name) => page.getByRole('region', { name });
    await shows(card('Idle'), new RegExp(`Not listening.*${idle.id}`, 's'));
    await shows(card('Picky'), 'Wakes for mentions');
    await shows(card('Chat'), /Hasn’t read yet.*2 unread messages/s);
    await shows(card('Down'), /Delayed.*slow down.*Backlog\s+2\s+Next retry\s+in \d+m/s);

    hook.respond = () => 200;
    await page.button('Retry now').click();
    await shows(card('Down'), /Will be woken.*Backlog\s+0/s);
    expect(hook.texts).toEqual(['one', 'two']);
  });
});
