import type { ComponentChildren, VNode } from 'preact';
import { useDetail } from '../state/polling.ts';
import { numeral } from '../state/wording.ts';
import type { Attempt, Health } from '../types.ts';
import { When } from '../ui/time.tsx';
import { AttemptsChart } from './chart.tsx';
import type { Tone } from './diagnosis.ts';
import { type Target, Undelivered } from './undelivered.tsx';

const HEALTH: Record<Health, [Tone, string]> = {
  healthy: ['good', 'Healthy'],
  retrying: ['warn', 'Retrying'],
  behind: ['warn', 'Behind'],
  dead_letters: ['bad', 'Has dead letters'],
  suspended: ['bad', 'Suspended'],
  blocked: ['bad', 'Blocked'],
  ended: ['neutral', 'Ended'],
};

function Fact({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface Props extends Target {
  /** What it carries. */
  subject: ComponentChildren;
}

export function Subscription({ subject, ...target }: Props): VNode {
  const { api, subscription } = target;
  const { event, origin, health, backlog, nextRetryAt, lastDeliveryAt, expiresAt } = subscription;
  // An attempt can leave the health as it was, so attempts are read again whenever the health is.
  const detail = useDetail<{ attempts: Attempt[] }>(`${api}/attempts`, subscription);
  const [tone, healthLabel] = HEALTH[health];
  return (
    <div class="subscription stack">
      <div class="card-head">
        <h4>
          {subject} to {origin}
        </h4>
        <span class={`badge ${tone}`}>{healthLabel}</span>
      </div>
      <dl class="facts">
        <Fact name={event === 'meeting.unread' ? 'Unread' : 'Backlog'}>{numeral(backlog)}</Fact>
        <Fact name="Next retry">{nextRetryAt ? <When ahead at={nextRetryAt} /> : 'None'}</Fact>
        <Fact name="Last delivered">{lastDeliveryAt ? <When at={lastDeliveryAt} /> : 'Never'}</Fact>
        {health !== 'ended' && <Fact name="Expires">{expiresAt ? <When ahead at={expiresAt} /> : 'Never'}</Fact>}
      </dl>
      {detail && <AttemptsChart attempts={detail.attempts} />}
      <Undelivered {...target} />
    </div>
  );
}
