import { type AsSeat, meetingCommand } from '../command.ts';
import type { WakeRule } from '../messages/wake-rules.ts';
import type { Refusal } from '../refusals.ts';
import type { EndReason } from '../types.ts';
import type { Unread } from './ringing.ts';

const here = import.meta.url;

export const countUnread = meetingCommand<
  AsSeat & { only?: WakeRule; since: number },
  Unread & { read: number; head: number; rule: WakeRule }
>(here, 'count-unread');
export const countEvents = meetingCommand<
  { meeting: string; seat: string; rule: WakeRule; after: number },
  { count: number }
>(here, 'count-events');
export const explainAccess = meetingCommand<AsSeat, { refusal: Refusal; reason: EndReason }>(here, 'explain-access');
