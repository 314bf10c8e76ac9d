import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { type Manner, send } from '../state/outbox.ts';
import { messagePath, navigate, type RoomRoute, roomPath } from '../state/route.ts';
import { counted } from '../state/wording.ts';
import type { MeetingDetail, SeatDetail } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Link } from '../ui/link.tsx';
import { Questions } from '../work/questions.tsx';
import { Closed } from './closing.tsx';
import { Composer } from './composer.tsx';
import { Invite } from './invite.tsx';
import { MessageRow } from './message.tsx';
import { useOneTabStop } from './one-tab-stop.ts';
import { OutgoingMessages } from './outgoing.tsx';
import type { Stretch } from './stretch.ts';
import { markRead, useReadPosition } from './use-read-position.ts';
import { useReading } from './use-reading.ts';

const NEAR_EDGE_PX = 300;
const ANNOUNCED_CHARS = 300;

/** The seats that have read as far as each message, by its `seq`. */
function readersOf({ messages, after, hasLater }: Stretch, { seats, head }: MeetingDetail): Map<number, SeatDetail[]> {
  const readers = new Map<number, SeatDetail[]>();
  for (const seat of seats.filter(({ status }) => status === 'seated')) {
    // A seat's own messages are not unread, though its position may be short of them.
    const read = seat.unread === 0 ? head : seat.read;
    const last = hasLater && read > after ? undefined : messages.findLast(({ seq, change }) => seq <= read && !change);
    if (last) readers.set(last.seq, [...(readers.get(last.seq) ?? []), seat]);
  }
  return readers;
}

function NothingSaid({ meeting }: { meeting: MeetingDetail }): VNode {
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

interface Props {
  meeting: MeetingDetail;
  route: RoomRoute;
  typed: boolean;
}

/** The transcript and the message box. */
export function Conversation({ meeting, route, typed }: Props): VNode {
  /** Stays as it was on opening, so that the line above it does not run ahead of the reader. */
  const [firstUnread] = useState(meeting.firstUnread ?? undefined);
  const { stretch, keeper, away, goTo, loadEarlier, loadLater } = useReading(route, firstUnread);
  const { look, skipped } = useReadPosition(meeting, keeper, stretch);
  const { messages = [], after = 0, hasEarlier, hasLater, news } = stretch ?? {};
  useOneTabStop(keeper);
  const readers = stretch && readersOf(stretch, meeting);

  /** The meeting as it was when the reader last saw its end. */
  const seen = useRef(meeting);
  if (!away) seen.current = meeting;
  const unseen = meeting.messageCount - seen.current.messageCount;
  const toFirstUnseen = (): void => {
    goTo(seen.current.head + 1);
    seen.current = meeting;
  };
  const toEnd = (): void => {
    if (route.seq !== undefined) navigate(roomPath(meeting.id), { replace: true });
    goTo();
  };
  const say = (text: string, manner: Manner): void => {
    send(meeting.id, text, manner, Math.max(meeting.head, after));
    toEnd();
  };
  const scrolled = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    keeper.onScroll();
    look();
    if (keeper.isAtEnd()) return;
    // After a failure the button stays for another try, and says what went wrong.
    if (currentTarget.scrollTop < NEAR_EDGE_PX) loadEarlier().catch(() => {});
    if (keeper.pixelsBelow() < NEAR_EDGE_PX) loadLater().catch(() => {});
  };
  return (
    <div class="conversation" data-status={meeting.status} tabIndex={-1}>
      <div class="transcript" tabIndex={-1}>
        {/* Not live itself, or a screen reader would read out each earlier page as it loads. */}
        <div
          ref={keeper.attach}
          class="scroller"
          role="log"
          aria-live="off"
          aria-label="Transcript"
          aria-describedby="transcript-keys"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to reach it to scroll it
          tabIndex={0}
          onScroll={scrolled}
        >
          <div class="messages">
            {hasEarlier && (
              <div class="more-messages">
                <Button look="quiet" icon="up" onPress={loadEarlier}>
                  Earlier messages
                </Button>
                <Link to={messagePath(meeting.id, 0)} class="button quiet">
                  Go to the start
                </Link>
              </div>
            )}
            {messages.map((message, index) => (
              <MessageRow
                key={message.id}
                meetingId={meeting.id}
                message={message}
                previous={messages[index - 1]}
                original={message.replyTo ? messages.find(({ seq }) => seq === message.replyTo) : undefined}
                isFirstUnread={message.seq === firstUnread}
                typed={typed}
                addressed={message.seq === route.seq}
                readers={readers?.get(message.seq)}
                keeper={keeper}
              />
            ))}
            {stretch && meeting.messageCount === 0 && messages.every(({ change }) => change) && (
              <NothingSaid meeting={meeting} />
            )}
            {hasLater && (
              <div class="more-messages">
                <Button look="quiet" icon="down" onPress={loadLater}>
                  Later messages
                </Button>
              </div>
            )}
            <OutgoingMessages meetingId={meeting.id} messages={messages} after={after} />
          </div>
        </div>
        <small id="transcript-keys">Enter steps in · Esc steps out</small>
        {skipped && (
          <div class="skipped">
            <Button look="quiet" icon="up" onPress={() => goTo(meeting.firstUnread ?? undefined)}>
              First unread
            </Button>
            <Button look="quiet" icon="check" onPress={() => markRead(meeting.id, meeting.head)}>
              Mark all as read
            </Button>
          </div>
        )}
        {away && (
          <div class="to-end">
            <Button look={unseen > 0 ? 'primary' : undefined} icon="down" onPress={unseen > 0 ? toFirstUnseen : toEnd}>
              {unseen > 0 ? counted(unseen, 'new message') : 'Latest'}
            </Button>
          </div>
        )}
        <p class="unseen" aria-live="polite">
          {news?.role === 'agent' && `${news.from} says: ${news.text.slice(0, ANNOUNCED_CHARS)}`}
        </p>
      </div>
      {meeting.needsYou.includes('question') && route.tab !== 'assignments' && (
        <div class="questions">
          <Questions meetingId={meeting.id} />
        </div>
      )}
      {meeting.status === 'closed' ? <Closed meeting={meeting} /> : <Composer meeting={meeting} onSend={say} />}
    </div>
  );
}
