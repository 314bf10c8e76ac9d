import { fileURLToPath } from 'node:url';
import express from 'express';
import type { Handler, Router } from './router.ts';

/** Serves the built page. It comes last, after the link route has let a browser through. */
export function addPageRoutes(router: Router): void {
  router.use(express.static(fileURLToPath(new URL('../web/', import.meta.url))) as unknown as Handler);
}
