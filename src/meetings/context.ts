import type { Metrics } from '../base/metrics.ts';
import type { Connection } from '../redis/connection.ts';
import type { MeetingLog } from './log.ts';
import type { Scripts } from './scripts.ts';
import type { Wakeups } from './wakeups.ts';

/** What every operation on meetings works with. */
export interface MeetingContext {
  redis: Connection;
  scripts: Scripts;
  meetingLog: MeetingLog;
  wakeups: Wakeups;
  metrics: Metrics;
}
