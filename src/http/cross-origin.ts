import cors from 'cors';
import { PATHS } from '../auth/oauth/metadata.ts';
import type { Origins } from './origins.ts';
import type { Router } from './router.ts';

/** What an app calls with a token or with nothing. The pages and the manager's API are not among them. */
const APP_PATHS = [
  '/mcp',
  PATHS.resourceMetadata,
  PATHS.serverMetadata,
  PATHS.registration,
  PATHS.token,
  PATHS.revocation,
];

const addCorsHeaders = cors({
  origin: true,
  methods: ['GET', 'POST', 'DELETE'],
  exposedHeaders: ['www-authenticate', 'retry-after', 'mcp-protocol-version'],
  maxAge: 7200,
});

/** Lets apps at the allowed origins call `/mcp` and OAuth from a browser. Add it before those routes. */
export function allowCrossOrigin(router: Router, origins: Origins): void {
  router.use(APP_PATHS, (request, response, next) => {
    if (!origins.isFromAllowedApp(request)) return next();
    addCorsHeaders(request, response, () => {
      // From here on it is like a call from any program: no Origin to refuse, and no cookie to act on.
      delete request.headers.origin;
      delete request.headers.cookie;
      next();
    });
  });
}
