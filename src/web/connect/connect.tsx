import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { write } from '../state/api.ts';
import { useTitle } from '../state/route.ts';
import { useUser } from '../state/session.ts';
import type { Credential } from '../types.ts';
import { Copyable } from '../ui/copy.tsx';
import { Form } from '../ui/form.tsx';
import { BackLink } from '../ui/link.tsx';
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
      <div class="choices" role="radiogroup" aria-label="Client">
        {clients.map((name) => (
          <label key={name}>
            <input type="radio" name="client" checked={name === client} onChange={() => setClient(name)} />
            {name}
          </label>
        ))}
      </div>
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
  useTitle('Connect');
  const makeKey = async (fields: FormData, form: HTMLFormElement): Promise<void> => {
    setNewKey(await write<NewKey>('POST', '/api/keys', { name: fields.get('name') }));
    form.reset();
  };
  return (
    <>
      <header class="bar ruled">
        <BackLink />
        <div class="bar-title">
          <h1>Connect</h1>
          <small>Set a client up once, and it can join any meeting.</small>
        </div>
      </header>
      <div class="sheet">
        <div class="stack">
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
        </div>
      </div>
    </>
  );
}
