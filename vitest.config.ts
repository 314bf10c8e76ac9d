import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Each file runs servers of its own, and some a browser too, so two keep two cores busy.
    maxWorkers: 2,
  },
});
