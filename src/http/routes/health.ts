import { sameText } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { bearerTokenOf } from '../gate.ts';
import { type Router, send, sendJson } from '../router.ts';
import type { Services } from '../services.ts';
import { assertFirstUser } from './account.ts';

interface Health {
  /** What keeps the process from being ready, if anything. */
  findObstacle(): Promise<string | undefined>;
  updateGauges(): void;
  metricsToken: string | undefined;
}

const READINESS_SHARED_MS = 250;

export function addHealthRoutes(router: Router, { gate, metrics }: Services, health: Health): void {
  // Anyone may ask, and the check writes to Redis, so a flood of them shares one.
  let latest: { at: number; obstacle: Promise<string | undefined> } | undefined;

  router.get('/healthz', (_, response) => sendJson(response, 200, { status: 'alive' }));
  router.get('/readyz', async (_, response) => {
    if (!latest || performance.now() - latest.at > READINESS_SHARED_MS)
      latest = { at: performance.now(), obstacle: health.findObstacle() };
    const obstacle = await latest.obstacle;
    if (obstacle) throw new EarshotError('unavailable', obstacle);
    sendJson(response, 200, { status: 'ready' });
  });
  router.get('/metrics', async (request, response) => {
    const scraper = health.metricsToken && sameText(bearerTokenOf(request) ?? '', health.metricsToken);
    if (!scraper) assertFirstUser(await gate.manager(request));
    health.updateGauges();
    send(response, 200, metrics.registry.contentType, await metrics.registry.metrics());
  });
}
