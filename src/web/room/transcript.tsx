import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { counted } from '../state/wording.ts';
import type { MeetingDetail, Message, SeatDetail } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { spoke } from './composer.tsx';
import { Invite } from './invite.tsx';
import { MessageRow } from './message.tsx';
import { useMessages } from './use-messages.ts';
import { useScroll } from './use-scroll.ts';

const NEAR_START_PX = 300;
const ANNOUNCED_CHARS = 300;

/** The seats that have read as far as each message, by its `seq`. */
function readersOf(messages: Message[], { seats, head }: MeetingDetail): Map<number, SeatDetail[]> {
  const readers = new Map<number, SeatDetail[]>();
  for (const seat of seats.filter(({ status }) => status === 'seated')) {
    // A seat's own messages are not unread, though its position may be short of them.
    const last = messages.findLast(({ seq }) => seq <= (seat.unread === 0 ? head : seat.read));
    if (last) readers.set(last.seq, [...(readers.get(last.seq) ?? []), seat]);
  }
  return readers;
}

function Opening({ meeting }: { meeting: MeetingDetail }): VNode {
  const nobody = meeting.status !== 'closed' && !meeting.seats.some(({ status }) => status === 'seated');
  return (
    <div class="opening stack">
      <h2>{nobody ? 'Bring in your agents' : 'Nothing has been said yet'}</h2>
      {nobody ? (
        <Invite meeting={meeting} />
      ) : (
        <p class="muted">Say the first word, and every agent that is listening hears it.</p>
      )}
    </div>
  );
}

export function Transcript({ meeting, typed }: { meeting: MeetingDetail; typed: boolean }): VNode {
  const { viewport, away, isAtEnd, onScroll, toEnd } = useScroll();
  const { messages, hasEarlier, news, loadEarlier } = useMessages(meeting.id, isAtEnd);
  useEffect(() => spoke.listen(toEnd), []);

  const seen = useRef(0);
  if (!away) seen.current = messages?.at(-1)?.seq ?? 0;
  const unseen = messages?.filter(({ seq }) => seq > seen.current).length ?? 0;
  const readers = readersOf(messages ?? [], meeting);

  const scrolled = (): void => {
    onScroll();
    // The button stays for another try, and says what went wrong.
    if (!isAtEnd() && (viewport.current?.scrollTop ?? 0) < NEAR_START_PX) loadEarlier().catch(() => {});
  };
  return (
    <div class="transcript">
      {/* Not live itself, or a screen reader would read out each earlier page as it loads. */}
      <div
        ref={viewport}
        class="scroller"
        role="log"
        aria-live="off"
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to reach it to scroll it
        tabIndex={0}
        onScroll={scrolled}
      >
        <div class="messages">
          {hasEarlier && (
            <Button look="quiet" icon="up" onPress={loadEarlier}>
              Earlier messages
            </Button>
          )}
          {messages?.length === 0 && <Opening meeting={meeting} />}
          {messages?.map((message, index) => (
            <MessageRow
              key={message.id}
              message={message}
              typed={typed}
              previous={messages[index - 1]}
              readers={readers.get(message.seq)}
            />
          ))}
        </div>
      </div>
      {away && (
        <div class="to-end">
          <Button look={unseen > 0 ? 'primary' : undefined} icon="down" onPress={toEnd}>
            {unseen > 0 ? counted(unseen, 'new message') : 'Latest'}
          </Button>
        </div>
      )}
      <p class="unseen" aria-live="polite">
        {news?.role === 'agent' && `${news.from} says: ${news.text.slice(0, ANNOUNCED_CHARS)}`}
      </p>
    </div>
  );
}
