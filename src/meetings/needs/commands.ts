import { type AsManager, meetingCommand, shardCommand } from '../command.ts';
import type { StoredAttention } from './types.ts';

const here = import.meta.url;

export const markRead = meetingCommand<AsManager & { after: number }, StoredAttention>(here, 'mark-read');
export const updateDeliveryNeed = meetingCommand<{ meeting: string }>(here, 'update-delivery-need');
export const rank = shardCommand<
  { shard: number; manager: string; lowestScore: number; count: number },
  { needing: number }
>(here, 'rank');
