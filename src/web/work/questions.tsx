import type { VNode } from 'preact';
import { Markdown } from '../markdown/markdown.tsx';
import { meetingApi, write } from '../state/api.ts';
import { DRAFT_KEYS } from '../state/form-drafts.ts';
import { usePolled } from '../state/polling.ts';
import { roomPath } from '../state/route.ts';
import { useDraft } from '../state/stored.ts';
import type { AssignmentDetail, AssignmentPage } from '../types.ts';
import { Form, TextBox } from '../ui/form.tsx';
import { Link } from '../ui/link.tsx';

const POLL_MS = 2500;

export const useAssignments = (meetingId: string, after: number, unfinished: boolean) =>
  usePolled<AssignmentPage>(meetingApi(meetingId, `/assignments?after=${after}&unfinished=${unfinished}`), POLL_MS);

export interface AssignmentProps {
  meetingId: string;
  detail: AssignmentDetail;
}

/** The question that an assignment is parked on, and the box for its answer. */
export function Question({ meetingId, detail: { assignment, question, questionSeq } }: AssignmentProps): VNode {
  const { fields, edit, sent } = useDraft(`${DRAFT_KEYS.answers(meetingId)}/${assignment}`, { text: '' });
  const answer = (): Promise<void> =>
    write('POST', meetingApi(meetingId, `/assignments/${assignment}/answer`), { ...fields, questionSeq }).then(sent);
  return (
    <>
      <div class="excerpt">
        <Markdown text={question ?? ''} />
      </div>
      <Form class="inline-form" submit="Answer" onSubmit={answer}>
        <TextBox label="Your answer" required rows={1} value={fields.text} onInput={(text) => edit({ text })} />
      </Form>
    </>
  );
}

/** The questions that wait for the manager, to be answered without leaving the conversation. */
export function Questions({ meetingId, after = 0 }: { meetingId: string; after?: number }): VNode {
  const { data } = useAssignments(meetingId, after, true);
  return (
    <>
      {data?.assignments
        .filter(({ needsYou }) => needsYou)
        .map((detail) => (
          <section key={detail.assignment} class="question" aria-label={`Question on ${detail.title}`}>
            <small class="clipped">
              <bdi>{detail.owner}</bdi> waits for you on{' '}
              <Link to={roomPath(meetingId, 'assignments')}>{detail.title}</Link>
            </small>
            <Question meetingId={meetingId} detail={detail} />
          </section>
        ))}
      {data?.hasMore && <Questions meetingId={meetingId} after={data.after} />}
    </>
  );
}
