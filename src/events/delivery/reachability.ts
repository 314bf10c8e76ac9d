import type { CommandRunner } from '../../redis/commands.ts';
import { streamCommand } from '../command.ts';
import type { StreamKinds } from '../stream-kinds.ts';
import type { Timers } from './timers.ts';

const ignoreReachability = streamCommand<{ stream: string }>(import.meta.url, 'ignore-reachability');

/** Passes on the changes that `includes/reachability.lua` records. */
export function reportReachability(timers: Timers, streamKinds: StreamKinds, runner: CommandRunner): void {
  timers.handle(
    'reachability',
    (stream) => streamKinds.of(stream).onReachabilityChanged?.(stream) ?? ignoreReachability(runner, { stream }),
  );
}
