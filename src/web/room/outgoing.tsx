import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useFormDrafts } from '../state/form-drafts.ts';
import { draftOf, mannerOf, type Outgoing, outbox, removeFromOutbox, sendAgain } from '../state/outbox.ts';
import { useStored } from '../state/stored.ts';
import type { Message } from '../types.ts';
import { ManagerAvatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';

const useOutbox = (meetingId: string): Outgoing[] => useStored(outbox).filter((one) => one.meetingId === meetingId);

function moveToDraft(outgoing: Outgoing): void {
  draftOf(outgoing.meetingId).update((draft) => [outgoing.text, draft].filter(Boolean).join('\n'));
  mannerOf(outgoing.meetingId).update((manner) => ({ replyTo: outgoing.replyTo, quiet: outgoing.quiet, ...manner }));
  removeFromOutbox(outgoing);
}

function Failure({ outgoing }: { outgoing: Outgoing }): VNode | null {
  const { failure } = outgoing;
  if (!failure) return null;
  return (
    <div class="failure">
      <p class="problem" role="alert">
        {failure.final ? `Not sent. ${failure.message}` : `Not sent yet. ${failure.message} Still trying…`}
      </p>
      {failure.final && <Button onPress={() => sendAgain(outgoing)}>Try again</Button>}
      {failure.final && <Button onPress={() => moveToDraft(outgoing)}>Edit</Button>}
      <Button look="quiet" onPress={() => removeFromOutbox(outgoing)}>
        Discard
      </Button>
    </div>
  );
}

function statusOf(outgoing: Outgoing, first?: Outgoing): string {
  if (outgoing.seq !== undefined) return 'Sent';
  if (outgoing.failure) return 'Not sent';
  return first?.failure ? 'Waiting its turn' : 'Sending…';
}

interface Props {
  meetingId: string;
  messages: Message[];
  /** How far the transcript has read the log. */
  after: number;
}

/** The manager's messages that are on their way, each shown until the transcript has it. */
export function OutgoingMessages({ meetingId, messages, after }: Props): VNode {
  const all = useOutbox(meetingId);
  const arrived = all.filter(({ seq }) => seq !== undefined && seq <= after);
  useEffect(() => arrived.forEach(removeFromOutbox));

  // A message can reach the transcript before the answer to sending it does, or when that answer is lost.
  const first = all.find(({ seq }) => seq === undefined);
  const unconfirmed = first?.failure?.final ? undefined : first;
  const isEcho = ({ role, seq, text }: Message): boolean =>
    role === 'manager' && text === unconfirmed?.text && seq > unconfirmed.after;
  const echoed = messages.some(isEcho) ? first : undefined;
  return (
    <>
      {all
        .filter((one) => one !== echoed && !arrived.includes(one))
        .map((one) => (
          <article key={one.idempotencyKey} class="message outgoing" data-role="manager">
            <ManagerAvatar />
            <header>
              <span class="speaker">Manager</span>
              <small>{statusOf(one, first)}</small>
            </header>
            <p class="message-body typed" dir="auto">
              {one.text}
            </p>
            <Failure outgoing={one} />
          </article>
        ))}
    </>
  );
}

interface UnsendableProps {
  meetingId: string;
  withOutbox?: boolean;
  /** What the meeting closed with. If the manager typed that, it was not lost. */
  outcome?: string | null;
}

/** Words that a closed or deleted meeting can no longer take, kept to be copied. */
export function Unsendable({ meetingId, withOutbox, outcome }: UnsendableProps): VNode | null {
  const unsent = useOutbox(meetingId).filter(({ seq }) => withOutbox && seq === undefined);
  const text = [...unsent.map((one) => one.text), useStored(draftOf(meetingId))].join('\n\n').trim();
  const inForms = useFormDrafts(meetingId).filter((typed) => typed !== outcome?.trim());
  if (!text && inForms.length === 0) return null;
  return (
    <div class="unsendable">
      {text && <Copyable prose label="You had not sent this" text={text} />}
      {inForms.length > 0 && <Copyable prose label="You had left this in a form" text={inForms.join('\n\n')} />}
    </div>
  );
}
