import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import express from 'express';
import { type Handler, type Router, send } from '../router.ts';

const BUILT = new URL('../../web/', import.meta.url);
const SCREENS = ['/', '/connect', '/notifications', '/meetings/:id{/:tab}', '/m/:code'];

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses innerHTML and its kin outright.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  // A meeting's link is a secret, and is in the address.
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  vary: 'accept',
};

/** Serves the built page. It comes last, after the link route has let a browser through. */
export function addPageRoutes(router: Router): void {
  // An asset's name holds a hash of its content.
  const assets = express.static(fileURLToPath(new URL('assets/', BUILT)), {
    immutable: true,
    maxAge: '1y',
    redirect: false,
    setHeaders: (response) => response.setHeader('x-content-type-options', 'nosniff'),
  });
  router.use('/assets', assets as unknown as Handler);
  router.get(SCREENS, async (_, response) =>
    send(response, 200, 'text/html; charset=utf-8', await readFile(new URL('index.html', BUILT), 'utf8'), HEADERS),
  );
}
