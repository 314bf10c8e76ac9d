import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most of a test's time is spent waiting for a server, so more files than cores run well side by side.
    maxWorkers: 3,
  },
});
