import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meetingApi, write } from '../state/api.ts';
import { useDetail } from '../state/polling.ts';
import { counted, numeral } from '../state/wording.ts';
import type { MessagePage, WebhookHealth } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { toasts } from '../ui/toasts.tsx';

const LISTED = 5;
const PREVIEW_CHARS = 200;

function Preview({ meetingId, seq }: { meetingId: string; seq: number }): VNode {
  const page = useDetail<MessagePage>(meetingApi(meetingId, `/messages?before=${seq + 1}`));
  const message = page?.messages.find((found) => found.seq === seq);
  return (
    <p class="clipped">
      <span class="muted">#{seq}</span>{' '}
      {message ? (
        <>
          <strong>
            <bdi>{message.from}</bdi>
          </strong>{' '}
          <bdi>{message.text.slice(0, PREVIEW_CHARS)}</bdi>
        </>
      ) : (
        page && 'A seat came or went'
      )}
    </p>
  );
}

export interface Target {
  subscription: WebhookHealth;
  /** Its path in the API. */
  api: string;
  /** Whom it delivers to. */
  name: string;
  /** Set when its events are numbered by a meeting's log, and so can be shown. */
  meetingId?: string;
}

/** The events that are being retried and those that were given up on, with what the manager can do about each. */
export function Undelivered({ subscription, api, name, meetingId }: Target): VNode {
  const { health, failing, deadLetters, unlistedDeadLetters = 0, missed } = subscription;
  const [skipping, setSkipping] = useState<{ seq?: number }>();
  const order = (action: 'replay' | 'skip', seq?: number): Promise<unknown> =>
    write('POST', `${api}/${action}`, { seq });
  const replay = (seq?: number): Promise<void> =>
    order('replay', seq).then(() => toasts.tell({ text: `Sending to ${name} again.` }));
  const rows = (seqs: number[], replayable: boolean): VNode => (
    <ul class="rows">
      {seqs.slice(0, LISTED).map((seq) => (
        <li key={seq}>
          {meetingId ? <Preview meetingId={meetingId} seq={seq} /> : <p>Event #{seq}</p>}
          {replayable && (
            <Button label={`Replay #${seq}`} onPress={() => replay(seq)}>
              Replay
            </Button>
          )}
          <Button look="quiet" label={`Skip #${seq}`} onPress={() => setSkipping({ seq })}>
            Skip
          </Button>
        </li>
      ))}
      {seqs.length > LISTED && <li class="muted">and {numeral(seqs.length - LISTED)} more</li>}
    </ul>
  );
  return (
    <>
      {missed && (
        <div class="rows-head">
          <h5>It expired with {counted(missed.count, 'event')} undelivered</h5>
          <Button onPress={() => (deadLetters.length > 0 ? setSkipping({}) : order('skip'))}>Dismiss</Button>
        </div>
      )}
      {!missed && deadLetters.length === 0 && unlistedDeadLetters > 0 && (
        <div class="rows-head">
          <h5>{counted(unlistedDeadLetters, 'rejected event')}</h5>
          <Button onPress={() => order('skip')}>Dismiss</Button>
        </div>
      )}
      {(health === 'retrying' || health === 'suspended') && (
        <div>
          <div class="rows-head">
            <h5>{failing.length > 0 ? 'Being retried' : 'Waiting for the callback'}</h5>
            <Button onPress={() => replay(failing[0])}>Retry now</Button>
          </div>
          {failing.length > 0 && rows(failing, false)}
        </div>
      )}
      {deadLetters.length > 0 && (
        <div>
          <div class="rows-head">
            <h5>{counted(deadLetters.length + unlistedDeadLetters, 'dead letter')}</h5>
            {deadLetters.length > 1 && (
              <>
                <Button onPress={() => replay()}>Replay all</Button>
                <Button look="quiet" onPress={() => setSkipping({})}>
                  Skip all
                </Button>
              </>
            )}
          </div>
          {rows(deadLetters, true)}
        </div>
      )}
      {skipping && (
        <Confirm
          title={skipping.seq ? `Skip #${skipping.seq}?` : 'Skip every dead letter?'}
          verb="Skip"
          onClose={() => setSkipping(undefined)}
          onConfirm={() => order('skip', skipping.seq)}
        >
          <p>What you skip is never sent to this callback. Nothing is taken out of any transcript.</p>
        </Confirm>
      )}
    </>
  );
}
