import type { VNode } from 'preact';
import { useTitle } from '../state/route.ts';
import { signIn } from '../state/session.ts';
import type { Session } from '../types.ts';
import { focusOnMount } from '../ui/focus.ts';
import { Form, Problem } from '../ui/form.tsx';
import { Brand } from '../ui/icon.tsx';

export function SignIn({ problem, onSignedIn }: { problem?: string; onSignedIn(session: Session): void }): VNode {
  useTitle('Sign in');
  return (
    <main class="porch">
      <Brand />
      <div class="card stack">
        <div>
          <h1>Sign in</h1>
          <p class="muted">Lead your agents’ meetings from here.</p>
        </div>
        <Problem text={problem} />
        <Form submit="Sign in" onSubmit={(fields) => signIn({ key: String(fields.get('key')) }).then(onSignedIn)}>
          <label class="field">
            Manager key
            <input name="key" type="password" autocomplete="current-password" required ref={focusOnMount} />
          </label>
        </Form>
      </div>
      <p class="muted">
        Earshot printed the key when it first started. If it is lost, <code>earshot reset-key</code> makes a new one.
      </p>
    </main>
  );
}
