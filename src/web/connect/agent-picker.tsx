import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useCredentials } from '../state/credentials.ts';
import { numeral } from '../state/wording.ts';
import type { Credential } from '../types.ts';

const LISTED = 5;

interface Props {
  heading: string;
  /** Those that stay listed whatever is typed. */
  chosen?: string[];
  row(credential: Credential): VNode;
}

/** The user's connected agents, with a filter when there are many. Nothing is shown to a user who has none. */
export function AgentPicker({ heading, chosen = [], row }: Props): VNode | null {
  const all = useCredentials() ?? [];
  const [filter, setFilter] = useState('');
  if (all.length === 0) return null;
  const fitting = all.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const first = fitting.slice(0, LISTED);
  const listed = all.filter((one) => first.includes(one) || chosen.includes(one.id));
  const unlisted = fitting.filter((one) => !listed.includes(one)).length;
  return (
    <section class="agent-picker" aria-label={heading}>
      <h3>{heading}</h3>
      {all.length > LISTED && (
        <input
          type="search"
          class="filter"
          aria-label="Find an agent"
          placeholder="Find an agent"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <ul class="rows">
        {listed.map((credential) => (
          <li key={credential.id}>{row(credential)}</li>
        ))}
      </ul>
      {fitting.length === 0 && <small>None has that name.</small>}
      {unlisted > 0 && <small>and {numeral(unlisted)} more</small>}
    </section>
  );
}
