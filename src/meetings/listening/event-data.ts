import type { Interest } from '../../events/stream-kinds.ts';
import { isAddressedTo, type MeetingEntry, toMessage } from '../messages/entries.ts';

/** Built by hand because this is the hot path. The ids need no escaping, and the subject is encoded once for all seats. */
export function eventData(entry: MeetingEntry, { stream, follower }: Pick<Interest, 'stream' | 'follower'>): string {
  entry.subject ??= JSON.stringify(
    entry.type === 'message' ? { message: toMessage(entry) } : { name: entry.name, change: entry.change },
  ).slice(1, -1);
  const addressed = entry.type === 'message' ? `,"addressedToYou":${isAddressedTo(entry, follower)}` : '';
  return `{"meeting":"${stream}","seat":"${follower}",${entry.subject}${addressed}}`;
}
