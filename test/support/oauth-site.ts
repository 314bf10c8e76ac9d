import { Cluster } from 'ioredis';
import { afterAll, beforeAll, expect } from 'vitest';
import { sha256 } from '../../src/base/crypto.ts';
import { keys } from '../../src/redis/keys.ts';
import { Agent } from './agent.ts';
import { Earshot } from './earshot.ts';
import { OAuthApp, Visitor } from './oauth.ts';
import { Receiver } from './receiver.ts';
import { startCluster, type TestRedis } from './redis.ts';

/** Two processes for a whole test file, on a Redis Cluster, which refuses any step that spans slots. */
export function useOAuthSite() {
  const site = {} as { earshot: Earshot; other: Earshot; redis: Cluster; nodes: TestRedis[]; receiver: Receiver };

  beforeAll(async () => {
    site.nodes = await startCluster();
    site.redis = new Cluster([site.nodes[0].url]);
    site.receiver = await Receiver.start();
    const env = {
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: site.receiver.origin,
      EARSHOT_REDIS_URL: site.nodes[0].url,
      EARSHOT_REDIS_CLUSTER: 'true',
      EARSHOT_LOG_LEVEL: 'debug',
    };
    site.earshot = await Earshot.start(env);
    site.other = await Earshot.start({ ...env, EARSHOT_PUBLIC_URL: site.earshot.url });
  });

  afterAll(async () => {
    site.redis.disconnect();
    await Promise.all([site.earshot?.stop(), site.other?.stop(), site.receiver.stop()]);
    await Promise.all(site.nodes.map((node) => node.stop()));
    expect(site.earshot.child.stderr + site.other.child.stderr).not.toContain('"level":"error"');
  });

  const forgetRegistrations = () => site.redis.del(keys.quota('registrations', sha256('127.0.0.1')));
  async function newApp(redirectUri?: string, more = {}) {
    await forgetRegistrations();
    return OAuthApp.register(site.earshot.url, redirectUri, more);
  }
  const statusWith = async (token: string, at = site.earshot) =>
    (await new Agent(at.url, token).post('tools/list')).status;
  const visit = (url: string) => new Visitor(site.earshot.url).visit(url);
  /** Makes every refresh so far have happened so much earlier. */
  async function ageRefreshes(ms: number) {
    for (const { client } of site.nodes) {
      for (const key of await client.keys(keys.grantSecret('first-use', '*'))) await client.decrby(key, ms);
      for (const key of await client.keys(keys.grant('*')))
        for (const field of await client.hkeys(key))
          if (field.startsWith('presentedAt')) await client.hincrby(key, field, -ms);
    }
  }
  return Object.assign(site, { ageRefreshes, forgetRegistrations, newApp, statusWith, visit });
}
