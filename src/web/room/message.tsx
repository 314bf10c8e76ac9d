import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Markdown } from '../markdown/markdown.tsx';
import type { Message, SeatDetail } from '../types.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Clock, dayOf } from '../ui/time.tsx';

const SAME_TURN_MS = 3 * 60_000;
const FOLDED = { chars: 4000, lines: 60 };
const READERS_SHOWN = 6;

/** The start of a long text. Only this is laid out until the reader asks for the rest. */
const startOf = (text: string): string => text.slice(0, FOLDED.chars).split('\n', FOLDED.lines).join('\n');

function Body({ message: { text, to }, typed }: { message: Message; typed: boolean }): VNode {
  const [whole, setWhole] = useState(false);
  const start = startOf(text);
  const shown = whole ? text : start;
  return (
    <div class="message-body">
      {typed ? <p class="typed source">{shown}</p> : <Markdown text={shown} addressees={to} />}
      {start.length < text.trimEnd().length && (
        <Button icon={whole ? 'up' : 'down'} onPress={() => setWhole(!whole)}>
          {whole ? 'Show less' : 'Show the whole message'}
        </Button>
      )}
    </div>
  );
}

function Speaker({ message, continues }: { message: Message; continues: boolean }): VNode {
  const { role, from, to, at } = message;
  return (
    <>
      {!continues &&
        (role === 'manager' ? (
          <span class="avatar manager">
            <Icon name="person" />
          </span>
        ) : (
          <Avatar name={from} />
        ))}
      <header class={continues ? 'unseen' : undefined}>
        <bdi class="speaker clipped">{role === 'manager' ? 'Manager' : from}</bdi>
        {role === 'manager' && <span class="badge good">You</span>}
        {to.length > 0 && <small class="clipped">to {to.join(', ')}</small>}
        <Clock at={at} />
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

function layoutOf(message: Message, previous: Message | undefined, typed: boolean): Layout {
  const day = dayOf(message.at);
  const newDay = previous && dayOf(previous.at) === day ? undefined : day;
  const continues =
    !newDay &&
    previous?.from === message.from &&
    message.to.length === 0 &&
    Date.parse(message.at) - Date.parse(previous.at) < SAME_TURN_MS;
  const content = (
    <>
      {message.role !== 'room' && <Speaker message={message} continues={continues} />}
      <Body message={message} typed={typed} />
    </>
  );
  return { newDay, continues, content };
}

export function MessageRow(props: {
  message: Message;
  previous?: Message;
  typed: boolean;
  readers?: SeatDetail[];
}): VNode {
  const { message, previous, typed, readers } = props;
  const { newDay, continues, content } = useMemo(() => layoutOf(message, previous, typed), [message, previous, typed]);
  return (
    <>
      {newDay && <p class="day">{newDay}</p>}
      <article
        class="message"
        data-role={message.role}
        data-kind={message.kind}
        data-continues={continues}
        data-for-you={message.role === 'agent' && message.to.includes('manager')}
      >
        {content}
        {readers && <Readers seats={readers} />}
      </article>
    </>
  );
}
