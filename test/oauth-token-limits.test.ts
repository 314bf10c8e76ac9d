import { expect, test } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { useOAuthSite } from './support/oauth-site.ts';
import { inParallel } from './support/until.ts';

const site = useOAuthSite();

async function countStored() {
  const counts = await Promise.all(site.nodes.map(({ client }) => client.keys('*')));
  return counts.flat().filter((key) => /:(token|grant-secret):/.test(key)).length;
}

test('a flood of refreshes stores no more past a limit, spares other sign-ins and still gives a thief away', async () => {
  const app = await site.newApp();
  const [stolen, otherSignIn] = [await app.tokens(), await app.tokens()];
  await site.ageRefreshes(3_600_000);
  const flood = (count: number) =>
    inParallel(count, 8, async () => {
      const { status, body } = await app.refresh(stolen.refresh_token);
      expect(status).toBe(200);
      return body;
    });
  await flood(Math.max(LIMITS.repeatedRefreshesPerSignIn, LIMITS.accessTokensPerSignIn) + 1);
  const stored = await countStored();
  const latest = (await flood(20)).at(-1);
  expect(await countStored()).toBe(stored);

  expect([await site.statusWith(latest.access_token), await site.statusWith(otherSignIn.access_token)]).toEqual([
    200, 200,
  ]);
  await site.ageRefreshes(3_600_000);
  for (const { refresh_token } of [latest, otherSignIn]) expect((await app.refresh(refresh_token)).status).toBe(200);
  expect((await app.refresh(stolen.refresh_token)).status).toBe(400);
  expect(await site.statusWith(latest.access_token)).toBe(401);
}, 60_000);
