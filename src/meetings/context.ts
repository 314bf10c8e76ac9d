import type { Metrics } from '../base/metrics.ts';
import type { Wakeups } from '../events/log/wakeups.ts';
import type { Capacity } from '../redis/capacity.ts';
import type { CommandRunner } from '../redis/commands.ts';
import type { Connection } from '../redis/connection.ts';
import type { MeetingLog } from './messages/log.ts';

/** What every operation on meetings works with. */
export interface MeetingContext {
  redis: Connection;
  capacity: Capacity;
  runner: CommandRunner;
  meetingLog: MeetingLog;
  wakeups: Wakeups;
  metrics: Metrics;
}
