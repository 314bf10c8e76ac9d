import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { write } from '../state/api.ts';
import { credentialApi } from '../state/credentials.ts';
import { usePolled } from '../state/polling.ts';
import type { Credential } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Check, Problem } from '../ui/form.tsx';
import { When } from '../ui/time.tsx';
import { toasts } from '../ui/toasts.tsx';

const POLL_MS = 5000;

interface Props {
  kind: 'keys' | 'grants';
  whenEmpty: string;
  onRevoked?(id: string): void;
}

function LastUse({ at }: { at: string | null }): VNode {
  if (!at) return <>No use recorded</>;
  return (
    <>
      Last used <When at={at} />
    </>
  );
}

function AutoJoin({ credential: { id, autoJoin } }: { credential: Credential }): VNode {
  const [on, setOn] = useState(autoJoin);
  useEffect(() => setOn(autoJoin), [autoJoin]);
  const change = (wanted: boolean): void => {
    setOn(wanted);
    write('PATCH', credentialApi(id), { autoJoin: wanted }).catch((error: Error) => {
      setOn(autoJoin);
      toasts.tell({ text: error.message, failed: true });
    });
  };
  return <Check name={id} label="Joins every new meeting" on={on} onChange={change} />;
}

export function CredentialList({ kind, whenEmpty, onRevoked }: Props): VNode {
  const { data, error } = usePolled<Record<string, Credential[]>>(`/api/${kind}`, POLL_MS);
  const [revoking, setRevoking] = useState<Credential>();
  const credentials = data?.[kind];
  return (
    <>
      <Problem text={error?.message} />
      {credentials?.length === 0 && <p class="muted">{whenEmpty}</p>}
      <ul class="rows credentials">
        {credentials?.toReversed().map((credential) => (
          <li key={credential.id}>
            <p>
              <bdi>{credential.name}</bdi>
              <small>
                {kind === 'keys' ? 'Made' : 'Allowed'} <When at={credential.createdAt} /> ·{' '}
                <LastUse at={credential.lastUsedAt} /> · {credential.id}
              </small>
            </p>
            <AutoJoin credential={credential} />
            <Button label={`Revoke ${credential.name}`} onPress={() => setRevoking(credential)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
      {revoking && (
        <Confirm
          title={`Revoke ${revoking.name}?`}
          verb="Revoke"
          onClose={() => setRevoking(undefined)}
          onConfirm={() => write('DELETE', `/api/${kind}/${revoking.id}`).then(() => onRevoked?.(revoking.id))}
        >
          <p>Every agent that uses it loses its seats and subscriptions at once. This can’t be undone.</p>
        </Confirm>
      )}
    </>
  );
}
