import { expect, onTestFinished } from 'vitest';
import { Fleet } from './fleet.ts';

/** A fleet for one test. Its processes must log no error. */
export async function newFleet(options?: Parameters<typeof Fleet.start>[0]) {
  const fleet = await Fleet.start(options);
  onTestFinished(async () => {
    await fleet.stop();
    expect(fleet.errors).toEqual([]);
  }, 30_000);
  return fleet;
}
