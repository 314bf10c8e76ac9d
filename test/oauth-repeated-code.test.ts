import { expect, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { OAuthApp } from './support/oauth.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const agentWith = ({ access_token }) => new Agent(room.earshot.url, access_token);

test('a code that is redeemed twice ends what it gave, and not the earlier sign-in with its seats', async () => {
  const app = await OAuthApp.register(room.earshot.url);
  const earlier = await app.tokens();
  const seat = await agentWith(earlier).join((await room.earshot.newMeeting()).link, 'App');

  const code = await app.code();
  const { body: lost } = await app.redeem(code);
  expect((await app.redeem(code)).body.error).toBe('invalid_grant');
  expect((await agentWith(lost).post('tools/list')).status).toBe(401);
  expect((await app.refresh(lost.refresh_token)).body.error).toBe('invalid_grant');

  expect((await app.refresh(earlier.refresh_token)).status).toBe(200);
  expect((await agentWith(await app.tokens()).tool('meeting_list')).seats).toMatchObject([{ seat: seat.id }]);
});

test('two installations that sign in at once get one grant', async () => {
  const { managerKey } = await room.earshot.newUser();
  const app = await OAuthApp.register(room.earshot.url);
  const codes = [await app.code({}, managerKey), await app.code({}, managerKey)];
  const [first, second] = (await Promise.all(codes.map((code) => app.redeem(code)))).map(({ body }) => agentWith(body));
  const seat = await first.join((await room.earshot.newMeeting()).link, 'App');
  expect((await second.tool('meeting_list')).seats).toMatchObject([{ seat: seat.id }]);
});
