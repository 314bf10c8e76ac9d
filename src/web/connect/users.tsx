import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { write } from '../state/api.ts';
import { usePolled } from '../state/polling.ts';
import type { Session } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Form, Problem } from '../ui/form.tsx';
import { When } from '../ui/time.tsx';

const POLL_MS = 15_000;

type User = Session['user'];
type NewUser = Pick<User, 'id' | 'name'> & { managerKey: string };

function UserList({ onRemoved }: { onRemoved(id: string): void }): VNode {
  const { data, error } = usePolled<{ users: User[] }>('/api/users', POLL_MS);
  const [removing, setRemoving] = useState<User>();
  return (
    <>
      <Problem text={error?.message} />
      <ul class="rows">
        {data?.users.toReversed().map((user) => (
          <li key={user.id}>
            <p>
              <bdi>{user.name}</bdi>
              <small>
                Added <When at={user.createdAt} /> · {user.id}
              </small>
            </p>
            {!user.first && (
              <Button label={`Remove ${user.name}`} onPress={() => setRemoving(user)}>
                Remove
              </Button>
            )}
          </li>
        ))}
      </ul>
      {removing && (
        <Confirm
          title={`Remove ${removing.name}?`}
          verb="Remove for good"
          onClose={() => setRemoving(undefined)}
          onConfirm={() => write('DELETE', `/api/users/${removing.id}`).then(() => onRemoved(removing.id))}
        >
          <p>
            They are signed out, their keys and apps are revoked, and their meetings are deleted with all that was said
            in them. This can’t be undone.
          </p>
        </Confirm>
      )}
    </>
  );
}

function ManageUsers(): VNode {
  const [added, setAdded] = useState<NewUser>();
  const add = async (fields: FormData, form: HTMLFormElement): Promise<void> => {
    setAdded(await write<NewUser>('POST', '/api/users', { name: fields.get('person') }));
    form.reset();
  };
  return (
    <>
      <Form class="inline-form" submit="Add user" look="plain" onSubmit={add}>
        <label class="field">
          New user
          <input name="person" required autocomplete="off" placeholder="What they are called" />
        </label>
      </Form>
      <div class="new-key" aria-live="polite">
        {added && <Copyable label={`The manager key of ${added.name}, shown only now`} text={added.managerKey} />}
      </div>
      <UserList onRemoved={(id) => id === added?.id && setAdded(undefined)} />
    </>
  );
}

/** Who is signed in, and for the first user, everyone else. */
export function Users({ me }: { me: User }): VNode {
  return (
    <section class="card stack" aria-label="Users">
      <div>
        <h2>Users</h2>
        <p class="muted">
          You are signed in as{' '}
          <strong>
            <bdi>{me.name}</bdi>
          </strong>
          . Each user has their own meetings, keys and apps.
        </p>
      </div>
      {me.first && <ManageUsers />}
    </section>
  );
}
