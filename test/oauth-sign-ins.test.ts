import { expect, test } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { Agent, Seat } from './support/agent.ts';
import { useOAuthSite } from './support/oauth-site.ts';
import { range, until } from './support/until.ts';

const site = useOAuthSite();
const { ageRefreshes, newApp, statusWith } = site;
const HOUR_MS = 3_600_000;

const agentWith = ({ access_token }) => new Agent(site.earshot.url, access_token);
const seatsOf = async (tokens) => (await agentWith(tokens).tool('meeting_list')).seats;

/** A new user's app, so that its grants can be counted. */
async function newUsersApp() {
  const [{ managerKey }, app] = [await site.earshot.newUser(), await newApp()];
  const grants = async () => (await site.earshot.api('GET', '/api/grants', undefined, managerKey)).grants;
  return { app, managerKey, grants, signIn: () => app.tokens({}, managerKey) };
}

test('signing in again continues the credential, with its seats and subscriptions', async () => {
  const { app, managerKey, grants, signIn } = await newUsersApp();
  const meeting = await site.earshot.newMeeting();
  const seat = await agentWith(await signIn()).join(meeting.link, 'App');
  const hook = site.receiver.hook();
  const { id } = await seat.subscribe(hook.url);

  const again = await signIn();
  expect(await seatsOf(again)).toMatchObject([{ seat: seat.id }]);
  const sameSeat = new Seat(agentWith(again), seat.joined);
  expect((await sameSeat.subscribe(hook.url)).id).toBe(id);
  await sameSeat.unsubscribe(hook.url);
  await until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions.length === 0);
  expect(await grants()).toHaveLength(1);

  expect(await seatsOf(await app.tokens())).toEqual([]);
  expect(await seatsOf(await (await newApp()).tokens({}, managerKey))).toEqual([]);
});

test.each([0, 1])('two installations refresh apart, and number %i signs out alone', async (leaving) => {
  const { app, grants, signIn } = await newUsersApp();
  const installations = [await signIn(), await signIn()];
  await agentWith(installations[leaving]).join((await site.earshot.newMeeting()).link, 'App');
  for (const which of [0, 0, 1, 0, 1]) {
    await ageRefreshes(HOUR_MS);
    installations[which] = (await app.refresh(installations[which].refresh_token)).body;
    for (const { access_token } of installations) expect(await statusWith(access_token, site.other)).toBe(200);
  }

  const [gone, staying] = [installations[leaving], installations[1 - leaving]];
  for (const _ of range(2)) await app.post('revoke', { token: gone.refresh_token });
  expect(await statusWith(gone.access_token)).toBe(401);
  expect((await app.refresh(gone.refresh_token)).body.error).toBe('invalid_grant');
  expect(await seatsOf((await app.refresh(staying.refresh_token)).body)).toHaveLength(1);

  await app.post('revoke', { token: staying.refresh_token });
  expect(await grants()).toEqual([]);
});

test('revoking ends every installation and a code that is on its way, and the next sign-in starts anew', async () => {
  const { app, managerKey, grants, signIn } = await newUsersApp();
  const installations = [await signIn(), await signIn()];
  const code = await app.code({}, managerKey);
  const [{ id }] = await grants();
  await site.earshot.api('DELETE', `/api/grants/${id}`, undefined, managerKey);
  expect((await app.redeem(code)).body.error).toBe('invalid_grant');
  expect(await grants()).toEqual([]);

  await agentWith(await signIn()).join((await site.earshot.newMeeting()).link, 'App');
  for (const { access_token, refresh_token } of installations) {
    expect(await statusWith(access_token)).toBe(401);
    expect((await app.refresh(refresh_token)).body.error).toBe('invalid_grant');
  }
});

test('past the limit, the installation that refreshed longest ago is signed out', async () => {
  const { app, signIn } = await newUsersApp();
  const [active, idle] = [await signIn(), await signIn()];
  await ageRefreshes(HOUR_MS);
  const { body: latest } = await app.refresh(active.refresh_token);
  for (const _ of range(LIMITS.signInsPerGrant - 1)) await signIn();
  expect((await app.refresh(idle.refresh_token)).status).toBe(400);
  expect((await app.refresh(latest.refresh_token)).status).toBe(200);
});
