import { expect, test } from 'vitest';
import { TASKS } from './support/agent.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();

test.each([
  ['statusMessage', { extensions: [TASKS] }, {}],
  ['next', {}, { background: true }],
])(
  'a send that becomes a task says at once, in %s, that it was sent and whom it missed',
  async (field, client, more) => {
    const ann = await (await room.earshot.newMeeting()).seat('Ann', client);
    const { after } = ann.joined;
    const say = async (text: string) => (await ann.send(text, { after, wait: true, ...more }))[field];
    expect(await say('Hello')).toMatch(/^Sent\. .*w[ao]ke/);
    expect(await say('@Reviewer look')).toMatch(/^Sent, but nobody here is called "Reviewer".*w[ao]ke/);
    expect((await ann.wait(after, more))[field]).not.toMatch(/Sent/);
  },
);
