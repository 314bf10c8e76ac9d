import { networkInterfaces } from 'node:os';
import { defineConfig } from 'vitest/config';

if (Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('These tests run only where nothing but loopback can be reached: use "npm run test:clients".');

export default defineConfig({
  test: {
    include: ['test/clients/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 60_000,
    fileParallelism: false,
  },
});
