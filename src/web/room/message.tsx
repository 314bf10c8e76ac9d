import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Markdown, withoutAccentPiles } from '../markdown/markdown.tsx';
import { messagePath } from '../state/route.ts';
import type { SeatDetail, TranscriptLine } from '../types.ts';
import { Avatar, ManagerAvatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Link } from '../ui/link.tsx';
import { Clock, dayOf } from '../ui/time.tsx';
import { Quote, ReplyButton } from './replies.tsx';
import type { ScrollKeeper } from './scroll-keeper.ts';
import { SeatTag, SpeakerName } from './speaker-name.tsx';

const SAME_TURN_MS = 3 * 60_000;
const FOLDED = { chars: 4000, lines: 60 };
const READERS_SHOWN = 6;

/** The start of a long text. Only this is laid out until the reader asks for the rest. */
const startOf = (text: string): string => text.slice(0, FOLDED.chars).split('\n', FOLDED.lines).join('\n');

/** Up to these sizes any text is quick to lay out. Changes of direction or of font cost far more than letters do. */
const CHEAP = { chars: 1000, beyondAscii: 40 };
const CHARS_PER_LINE = 100;

/** For a text that may be slow to lay out, a guess at its lines. The browser then does that only near the screen. */
function deferredLines(text: string): number | undefined {
  if (text.length <= CHEAP.chars && text.replace(/\p{ASCII}+/gu, '').length <= CHEAP.beyondAscii) return undefined;
  return text.split('\n').reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / CHARS_PER_LINE)), 0);
}

interface Props {
  meetingId: string;
  message: TranscriptLine;
  previous?: TranscriptLine;
  /** The message that it replies to, if that is loaded. */
  original?: TranscriptLine;
  typed: boolean;
  keeper: ScrollKeeper;
}

function Body({ message: { seq, text, to }, typed, keeper }: Props): VNode {
  const body = useRef<HTMLDivElement>(null);
  /** Unset until the reader chooses. */
  const [whole, setWhole] = useState<boolean>();
  useLayoutEffect(() => {
    if (whole !== undefined) keeper.hold(body.current as HTMLElement);
  }, [whole]);
  const start = startOf(text);
  const shown = whole ? text : start;
  const lines = deferredLines(shown);
  return (
    <div
      ref={body}
      class={lines ? 'message-body deferred' : 'message-body'}
      style={{ '--lines': lines }}
      data-seq={seq}
    >
      {typed ? <p class="typed source">{withoutAccentPiles(shown)}</p> : <Markdown text={shown} addressees={to} />}
      {start.length < text.trimEnd().length && (
        <Button icon={whole ? 'up' : 'down'} onPress={() => setWhole(!whole)}>
          {whole ? 'Show less' : 'Show the whole message'}
        </Button>
      )}
    </div>
  );
}

/** Not Markdown, and the name stands apart, so that a name can't read as the room's own words. */
function SeatChange({ message: { seq, text, name = '', seat } }: { message: TranscriptLine }): VNode {
  return (
    <p class="seat-change" data-seq={seq}>
      <Avatar name={name} seat={seat} />
      <bdi class="clipped">{name}</bdi>
      <SeatTag name={name} seat={seat} />
      <span>{text.slice(name.length)}</span>
    </p>
  );
}

function Speaker({ meetingId, message, continues }: Props & { continues: boolean }): VNode {
  const { role, from, to, at, seq, seat, quiet } = message;
  return (
    <>
      {!continues && role !== 'room' && (role === 'manager' ? <ManagerAvatar /> : <Avatar name={from} seat={seat} />)}
      <header class={continues || role === 'room' ? 'folded' : undefined}>
        {role !== 'room' && <SpeakerName message={message} />}
        {role === 'manager' && <span class="badge good">You</span>}
        {role === 'integration' && <span class="badge">Source</span>}
        {quiet && (
          <span class="badge" title="It woke only those who listen for everything">
            Quiet
          </span>
        )}
        {to.length > 0 && <small class="clipped">to {to.join(', ')}</small>}
        <Link to={messagePath(meetingId, seq)} class="address">
          <Clock at={at} /> <span>#{seq}</span>
        </Link>
      </header>
    </>
  );
}

function Readers({ seats }: { seats: SeatDetail[] }): VNode {
  const label = `Read this far: ${seats.map(({ name }) => name).join(', ')}`;
  return (
    <div class="readers" role="img" aria-label={label} title={label}>
      {seats.slice(0, READERS_SHOWN).map(({ id, name }) => (
        <Avatar key={id} name={name} />
      ))}
      {seats.length > READERS_SHOWN && `+${seats.length - READERS_SHOWN}`}
    </div>
  );
}

interface Layout {
  newDay?: string;
  /** Whether it follows on from the same speaker, and needs no heading. */
  continues: boolean;
  content: VNode;
}

function layoutOf(props: Props): Layout {
  const { meetingId, message, previous, original } = props;
  const day = dayOf(message.at);
  const newDay = previous && dayOf(previous.at) === day ? undefined : day;
  const continues =
    !newDay &&
    previous?.from === message.from &&
    previous.seat === message.seat &&
    message.to.length === 0 &&
    message.quiet === previous.quiet &&
    message.role === previous.role &&
    Date.parse(message.at) - Date.parse(previous.at) < SAME_TURN_MS;
  const content = (
    <>
      <Speaker {...props} continues={continues} />
      {message.replyTo && <Quote meetingId={meetingId} seq={message.replyTo} original={original} />}
      {message.change ? <SeatChange message={message} /> : <Body {...props} />}
      {message.role !== 'room' && <ReplyButton meetingId={meetingId} message={message} />}
    </>
  );
  return { newDay, continues, content };
}

/** `addressed` marks the message that the page's address names. */
export function MessageRow({
  readers,
  addressed,
  isFirstUnread,
  ...props
}: Props & { readers?: SeatDetail[]; addressed: boolean; isFirstUnread: boolean }): VNode {
  const { message, previous, original, typed } = props;
  const { newDay, continues, content } = useMemo(() => layoutOf(props), [message, previous, original, typed]);
  return (
    <>
      {newDay && <p class="day">{newDay}</p>}
      {isFirstUnread && <p class="day new">New</p>}
      <article
        class="message"
        aria-current={addressed || undefined}
        data-role={message.role}
        data-kind={message.kind}
        data-continues={continues}
        data-for-you={message.role !== 'manager' && message.to.includes('manager')}
      >
        {content}
        {readers && <Readers seats={readers} />}
      </article>
    </>
  );
}
