import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { describeFailure } from '../deliveries/diagnosis.ts';
import { Subscription } from '../deliveries/subscription.tsx';
import { write } from '../state/api.ts';
import { usePolled } from '../state/polling.ts';
import { useStored } from '../state/stored.ts';
import type { NotifyAddress } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Form, Problem } from '../ui/form.tsx';
import { Screen } from '../ui/screen.tsx';
import { wantsBrowserNotifications } from './needs.ts';

const NOTIFY = '/api/notify';
const POLL_MS = 2500;

async function turnOn(): Promise<void> {
  if ((await globalThis.Notification?.requestPermission()) !== 'granted')
    throw new Error('The browser refuses. Allow notifications in its settings for this site, which must be on https.');
  // Shows what to expect, and fails in a phone's browser, where a page can't raise one.
  new Notification('Earshot', { body: 'You will be told like this when you are needed.' });
  wantsBrowserNotifications.set(true);
}

function InBrowser(): VNode {
  const on = useStored(wantsBrowserNotifications) && Notification.permission === 'granted';
  return (
    <section class="card card-head" aria-label="In this browser">
      <div>
        <h2>In this browser</h2>
        <p class="muted">While Earshot is open in a tab and you are looking elsewhere.</p>
      </div>
      <Button look={on ? undefined : 'primary'} onPress={on ? () => wantsBrowserNotifications.clear() : turnOn}>
        {on ? 'Turn off' : 'Turn on'}
      </Button>
    </section>
  );
}

function Address(): VNode {
  const { data, error } = usePolled<NotifyAddress>(NOTIFY, POLL_MS);
  const address = data?.origin ? data : undefined;
  const [secret, setSecret] = useState<string>();
  const [removing, setRemoving] = useState(false);
  const save = async (fields: FormData, form: HTMLFormElement): Promise<void> => {
    setSecret((await write<{ secret: string }>('PUT', NOTIFY, { url: fields.get('url') })).secret);
    form.reset();
  };
  return (
    <section class="card stack" aria-label="Notification address">
      <div>
        <h2>In Slack or Mattermost</h2>
        <p class="muted">
          Each new need is posted to an incoming webhook, with the meeting’s title and none of its messages.
        </p>
      </div>
      <Problem text={error?.message} />
      <Form class="inline-form" submit={address ? 'Replace' : 'Save'} onSubmit={save}>
        <label class="field">
          Webhook URL
          <input name="url" required autocomplete="off" placeholder="https://hooks.slack.com/services/…" />
        </label>
      </Form>
      {address && (
        <>
          {secret && <Copyable label="Signing secret, for a receiver of your own" text={secret} />}
          <Subscription api={NOTIFY} name={address.origin} subject="Notifications" subscription={address} />
          {['retrying', 'suspended'].includes(address.health) && <Problem text={describeFailure(address)} />}
          <div class="form-actions">
            <Button look="quiet" onPress={() => setRemoving(true)}>
              Remove address
            </Button>
            <Button onPress={() => write('POST', `${NOTIFY}/test`)}>Send a test</Button>
          </div>
        </>
      )}
      {removing && (
        <Confirm
          title="Remove this address?"
          verb="Remove"
          onClose={() => setRemoving(false)}
          onConfirm={() => write('DELETE', NOTIFY)}
        >
          <p>Nothing more is sent to it, not even what is waiting.</p>
        </Confirm>
      )}
    </section>
  );
}

export function Notifications(): VNode {
  return (
    <Screen title="Notifications" about="Hear when a meeting needs you, without watching it.">
      <InBrowser />
      <Address />
    </Screen>
  );
}
