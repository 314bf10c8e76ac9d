import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Tone } from '../deliveries/diagnosis.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { meetingApi, write } from '../state/api.ts';
import type { AssignmentDetail, MeetingDetail } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Choices, Problem } from '../ui/form.tsx';
import { When } from '../ui/time.tsx';
import { AssignDialog } from './assign.tsx';
import { type AssignmentProps, Question, useAssignments } from './questions.tsx';

const STATUSES: Record<AssignmentDetail['status'], [Tone, string]> = {
  open: ['neutral', 'Open'],
  working: ['good', 'Working'],
  input_required: ['warn', 'Needs an answer'],
  completed: ['good', 'Completed'],
  failed: ['bad', 'Failed'],
  cancelled: ['neutral', 'Cancelled'],
};

const STEPS = {
  release: ['Release', 'Its owner is told to stop, and any agent can claim it and go on from the last checkpoint.'],
  cancel: ['Cancel', 'Its owner is told to stop, and nobody can take it up again.'],
} as const;

function Part({ name, text }: { name: string; text: string | null }): VNode | null {
  if (!text) return null;
  return (
    <div>
      <h4 class="eyebrow">{name}</h4>
      <div class="excerpt">
        <Markdown text={text} />
      </div>
    </div>
  );
}

function AssignmentCard({ meetingId, detail }: AssignmentProps): VNode {
  const { assignment, title, status, asker, owner, to, updatedAt } = detail;
  const [step, setStep] = useState<keyof typeof STEPS>();
  const [tone, label] = STATUSES[status];
  const isHeld = status === 'working' || status === 'input_required';
  return (
    <section class="card stack" aria-label={title} tabIndex={-1}>
      <div class="card-head">
        <div>
          <h3>
            <span class="muted">{assignment}.</span> <bdi>{title}</bdi>
          </h3>
          <small>
            From <bdi>{asker}</bdi> to <bdi>{owner ?? to ?? 'anyone'}</bdi> · <When at={updatedAt} />
          </small>
        </div>
        <span class={`badge ${tone}`}>{label}</span>
      </div>
      <Part name="Brief" text={detail.text} />
      <Part name="Last checkpoint" text={status === 'completed' ? null : detail.checkpoint} />
      <Part name={status === 'completed' ? 'Result' : 'Reason'} text={detail.result} />
      {status === 'input_required' && (
        <div class="question">
          <Question meetingId={meetingId} detail={detail} />
        </div>
      )}
      {(isHeld || status === 'open') && (
        <div class="form-actions">
          {isHeld && <Button onPress={() => setStep('release')}>Release</Button>}
          <Button onPress={() => setStep('cancel')}>Cancel work</Button>
        </div>
      )}
      {step && (
        <Confirm
          title={`${STEPS[step][0]} assignment ${assignment}?`}
          verb={`${STEPS[step][0]} work`}
          onClose={() => setStep(undefined)}
          onConfirm={() => write('POST', meetingApi(meetingId, `/assignments/${assignment}/${step}`))}
        >
          <p>{STEPS[step][1]}</p>
        </Confirm>
      )}
    </section>
  );
}

/** One page of assignments, and on request the next. */
function Page({ after, ...list }: { meetingId: string; unfinished: boolean; after: number }): VNode {
  const { data, error } = useAssignments(list.meetingId, after, list.unfinished);
  const [more, setMore] = useState(false);
  if (!data) return <Problem text={error?.message} />;
  return (
    <>
      {data.assignments.length === 0 && after === 0 && (
        <p class="card muted">{list.unfinished ? 'No work is under way.' : 'Nothing has been assigned.'}</p>
      )}
      {data.assignments.map((detail) => (
        <AssignmentCard key={detail.assignment} meetingId={list.meetingId} detail={detail} />
      ))}
      {data.hasMore && more && <Page {...list} after={data.after} />}
      {data.hasMore && !more && (
        <Button icon="down" onPress={() => setMore(true)}>
          Later assignments
        </Button>
      )}
    </>
  );
}

export function Assignments({ meeting }: { meeting: MeetingDetail }): VNode {
  const closed = meeting.status === 'closed';
  const [assigning, setAssigning] = useState(false);
  const [shown, setShown] = useState(closed ? 'All' : 'Unfinished');
  return (
    <div class="sheet" tabIndex={-1}>
      <div class="stack">
        <div class="card-head">
          <div>
            <h2>Assignments</h2>
            <p class="muted">Work with one owner, which another agent can take over.</p>
          </div>
          {!closed && (
            <Button look="primary" icon="plus" onPress={() => setAssigning(true)}>
              Assign work
            </Button>
          )}
        </div>
        <Choices label="Show" choices={['Unfinished', 'All']} chosen={shown} onChoose={setShown} />
        <Page key={shown} meetingId={meeting.id} unfinished={shown !== 'All'} after={0} />
      </div>
      {assigning && <AssignDialog meeting={meeting} onClose={() => setAssigning(false)} />}
    </div>
  );
}
