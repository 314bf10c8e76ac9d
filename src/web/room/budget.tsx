import type { VNode } from 'preact';
import { numeral } from '../state/wording.ts';
import type { MeetingDetail } from '../types.ts';

const NEARLY_SPENT = 0.8;

export function Budget({ meeting: { budget, budgetUsed } }: { meeting: MeetingDetail }): VNode {
  if (budget === null) return <small class="budget">No budget: agents may talk without end</small>;
  return (
    <label class="budget" title="Agent messages since you last spoke. The meeting pauses when the budget is used.">
      Budget
      <meter max={budget} value={budgetUsed} high={budget * NEARLY_SPENT} optimum={0} />
      {numeral(budgetUsed)} of {numeral(budget)}
    </label>
  );
}
