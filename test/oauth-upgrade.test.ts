import { expect, onTestFinished, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { Earshot } from './support/earshot.ts';
import { OAuthApp } from './support/oauth.ts';
import { releasedCli } from './support/released.ts';

test("the released Earshot's tokens keep working, and signing in again continues its grant", async () => {
  const earshot = await Earshot.start({}, await releasedCli());
  onTestFinished(() => earshot.stop());
  const seatsOf = async ({ access_token }) => (await new Agent(earshot.url, access_token).tool('meeting_list')).seats;
  const app = await OAuthApp.register(earshot.url);
  const older = await app.tokens();
  const used = await app.tokens({ resource: earshot.url.replace('127.0.0.1', 'localhost') });
  const { body: latest } = await app.refresh(used.refresh_token);
  await new Agent(earshot.url, latest.access_token).join((await earshot.newMeeting()).link, 'App');

  await earshot.restart();
  expect(await seatsOf(latest)).toHaveLength(1);
  expect(await seatsOf(await app.tokens())).toHaveLength(1);
  expect(await seatsOf((await app.refresh(latest.refresh_token)).body)).toHaveLength(1);
  expect(await seatsOf((await app.refresh(older.refresh_token)).body)).toEqual([]);
  expect((await earshot.api('GET', '/api/grants')).grants).toHaveLength(2);
}, 600_000);
