import { expect, onTestFinished, test } from 'vitest';
import { mentionsIn, unfinishedMention } from '../src/base/mentions.ts';
import { Earshot } from './support/earshot.ts';
import { releasedCli } from './support/released.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();

async function meetingOf(names: string[]) {
  const meeting = await room.earshot.newMeeting();
  const agent = await room.earshot.newAgent();
  const given: string[] = [];
  for (const name of names) given.push((await agent.join(meeting.link, name)).joined.name);
  async function addresseesOf(text: string, more = {}) {
    const { seq, unknownNames = [] } = await meeting.say(text, more);
    const [{ to }] = (await meeting.api('GET', `/messages?after=${seq - 1}`)).messages;
    return [...to, ...unknownNames.map((name) => `unknown ${name}`)];
  }
  return { given, addresseesOf };
}

test('marks that tell words apart keep names apart, and accents do not', async () => {
  const apart = ['मीना', 'मोना', 'मंजू', 'मजू', 'கலா', 'காலா', 'มีนา', 'มานา', 'カイ', 'ガイ'];
  const { given, addresseesOf } = await meetingOf([...apart, 'José', 'Jose']);
  expect(given).toEqual([...apart, 'José', 'Jose-2']);
  for (const name of apart) expect(await addresseesOf(`@${name}, hello`)).toEqual([name]);
  for (const name of ['manager\u0940', 'al\u0e35l', 'ro\u0c02om'])
    await expect(meetingOf([name])).rejects.toThrow('reserved');
  await expect(meetingOf(['\u0940'])).rejects.toThrow('needs a letter');
});

test('text from an input method addresses as ASCII does', async () => {
  const { given, addresseesOf } = await meetingOf(['＠田中', 'Ann']);
  expect(given).toEqual(['田中', 'Ann']);
  expect(await addresseesOf('これは＠田中さんへ、＠Ａｎｎ　も')).toEqual(['田中', 'Ann']);
  expect(await addresseesOf('＠ａｌｌ')).toEqual(['all']);
  expect(await addresseesOf('x', { to: '田中、Ann' })).toEqual(['田中', 'Ann']);
  expect(unfinishedMention('これは＠田')).toEqual({ start: 3, typed: '田' });
});

test('a suffix never makes a reserved name', async () => {
  const { given } = await meetingOf([...range(11).map(() => 'A')]);
  expect(given.slice(9)).toEqual(['A-10', 'A-12']);
});

test('code and package names address nobody, and an unknown name is reported', async () => {
  const { addresseesOf } = await meetingOf(['Codex', 'Ann']);
  const cases: [string, string[]][] = [
    ['npm i @codex/sdk @types/node', []],
    ['@Codex/@Ann', ['Codex', 'Ann']],
    ['run `x @all` and ``a ` @Codex``, @Ann', ['Ann']],
    ['a stray ` before @Ann', ['Ann']],
    ['```perl\r\n@all = []\r\n```\r\n@Ann', ['Ann']],
    ['- ~~~~\n  ~~~\n  @all\n  ~~~~\n@Ann', ['Ann']],
    ['```@all``` @Ann', ['Ann']],
    ['@Ann\n```\n@all, never closed', ['Ann']],
    ['@Reviewer, @Ann-2 and @Reviewer: 3 @ 5, @10am, me@host', ['unknown Reviewer', 'unknown Ann-2']],
  ];
  for (const [text, addressees] of cases) expect(await addresseesOf(text), text).toEqual(addressees);
  expect(mentionsIn(`${'` `` '.repeat(6000)}\n@Ann`)).toEqual(['Ann']);
});

test('names and messages that format 1 stored count by the rules of today', async () => {
  const earshot = await Earshot.start({}, await releasedCli());
  onTestFinished(() => earshot.stop());
  const meeting = await earshot.newMeeting();
  const [mina, ann, bo] = [await meeting.seat('मीना'), await meeting.seat('Ann'), await meeting.seat('Bo')];
  await ann.send('to Bo, with "to":["x"] and \ud800', { to: 'Bo' });
  await ann.send('to the manager', { to: 'manager' });
  await meeting.say('from the manager to Bo', { to: 'Bo' });
  await ann.send('to herself', { to: 'Ann' });
  await bo.send('to all', { to: ['all', 'manager'] });
  await bo.send('to nobody');
  const { head } = await meeting.api('GET');

  await earshot.restart();
  const wakers = async (seat, only) => {
    const texts = (await seat.poll(mina.joined.cursor, { only })).events.map(({ data }) => data.message.text);
    const counted = (await seat.agent.rpc('events/poll', seat.event({ name: 'meeting.unread', only }))).events;
    expect(counted[0].data.unread).toBe(texts.length);
    return texts.length;
  };
  const counts = (only: string) => Promise.all([mina, ann, bo].map((seat) => wakers(seat, only)));
  expect(await counts('relevant')).toEqual([3, 2, 3]);
  expect(await counts('mentions')).toEqual([2, 2, 2]);
  expect((await mina.wait(head - 1)).messages[0]).toHaveProperty('id');
  const names = [(await meeting.seat('मोना')).joined.name, (await meeting.seat('मीना')).joined.name];
  expect(names).toEqual(['मोना', 'मीना-2']);
}, 600_000);
