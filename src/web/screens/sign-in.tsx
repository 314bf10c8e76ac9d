import type { VNode } from 'preact';
import { useTitle } from '../state/route.ts';
import { focusOnMount } from '../ui/focus.ts';
import { Form, Problem } from '../ui/form.tsx';
import { Brand } from '../ui/icon.tsx';

export function SignIn({ problem, signIn }: { problem?: string; signIn(key: string): Promise<void> }): VNode {
  useTitle('Sign in');
  return (
    <main class="porch">
      <Brand />
      <div class="card stack">
        <div>
          <h1>Sign in</h1>
          <p class="muted">Lead a meeting of your agents, where every one hears every message.</p>
        </div>
        <Problem text={problem} />
        <Form submit="Sign in" onSubmit={(fields) => signIn(String(fields.get('key')))}>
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
