import type { Reply } from '../../redis/commands.ts';
import type { AsSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { markRead } from '../seats/commands.ts';
import type { View } from '../types.ts';
import type { Snapshot } from './snapshot.ts';
import { composeView, isReading, type Occasion, type Reader } from './views.ts';

/** Composes a view, and notes what it shows. What a join or a read returns also counts as read. */
export async function deliverView(
  { meetingLog, runner }: MeetingContext,
  caller: AsSeat,
  reply: Reply<Snapshot>,
  reader: Reader,
  occasion: Occasion,
): Promise<View> {
  const { view } = await composeView(meetingLog, caller.seat, reply, reader, occasion);
  const { from, read, shown = 0, gap } = reply.result;
  const isRead = isReading(occasion);
  const showsNew = view.messages.length > 0 && (view.after > shown || (gap !== undefined && from < gap.through));
  if (showsNew || (isRead && view.after > read)) await markRead(runner, { ...caller, from, to: view.after, isRead });
  return view;
}
