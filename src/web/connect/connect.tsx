import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { write } from '../state/api.ts';
import { useUser } from '../state/session.ts';
import type { Credential } from '../types.ts';
import { Copyable } from '../ui/copy.tsx';
import { Choices, Form } from '../ui/form.tsx';
import { Screen } from '../ui/screen.tsx';
import { CredentialList } from './credentials.tsx';
import { RECIPES } from './recipes.ts';
import { Users } from './users.tsx';

type NewKey = Credential & { key: string };

const NO_KEY = 'YOUR_AGENT_KEY';

function SetUp({ publicUrl, newKey }: { publicUrl: string; newKey?: NewKey }): VNode {
  const clients = Object.keys(RECIPES);
  const [client, setClient] = useState(clients[0] as string);
  const steps = RECIPES[client]?.({ url: `${location.origin}/mcp`, publicUrl, key: newKey?.key ?? NO_KEY }) ?? [];
  return (
    <>
      <Choices label="Client" choices={clients} chosen={client} onChoose={setClient} />
      {steps.map(({ say, paste }) => (
        <>
          <p>{say}</p>
          {paste && <Copyable key={client} {...paste} />}
        </>
      ))}
      {steps.some(({ paste }) => paste?.text.includes(NO_KEY)) && (
        <small>Make a key below, and it is filled in here.</small>
      )}
    </>
  );
}

export function Connect({ publicUrl }: { publicUrl: string }): VNode {
  const [newKey, setNewKey] = useState<NewKey>();
  const user = useUser();
  const makeKey = async (fields: FormData, form: HTMLFormElement): Promise<void> => {
    setNewKey(await write<NewKey>('POST', '/api/keys', { name: fields.get('name') }));
    form.reset();
  };
  return (
    <Screen title="Connect" about="Set a client up once, and it can join any meeting.">
      <section class="card stack" aria-label="Set up a client">
        <h2>Set up a client</h2>
        <SetUp publicUrl={publicUrl} newKey={newKey} />
      </section>
      <section class="card stack" aria-label="Agent keys">
        <div>
          <h2>Agent keys</h2>
          <p class="muted">A key lets an agent start and join meetings, with none of your powers as manager.</p>
        </div>
        <Form class="inline-form" submit="Make key" onSubmit={makeKey}>
          <label class="field">
            Name
            <input name="name" required autocomplete="off" placeholder="Claude Code on my laptop" />
          </label>
        </Form>
        <div class="new-key" aria-live="polite">
          {newKey && <Copyable label="Your new key, shown only now" text={newKey.key} />}
        </div>
        <CredentialList
          kind="keys"
          whenEmpty="You have no keys."
          onRevoked={(id) => id === newKey?.id && setNewKey(undefined)}
        />
      </section>
      <section class="card stack" aria-label="Apps">
        <h2>Apps</h2>
        <CredentialList
          kind="grants"
          whenEmpty="Apps that you allow through OAuth, such as ChatGPT, are listed here."
        />
      </section>
      {user && <Users me={user} />}
    </Screen>
  );
}
