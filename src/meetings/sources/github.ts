import { z } from 'zod';
import { oneLine } from '../seats/names.ts';
import { quoteJson, quoteText } from './quoting.ts';
import type { SourceMessage } from './types.ts';

/** What happened, as the words after who did it. */
interface Report {
  what: string;
  link: string;
  comment?: string | null;
  /** It gives nobody anything to do. */
  quiet?: boolean;
}

const FIELD_CHARS = 300;
const LISTED_COMMITS = 10;

const field = z.string().transform((text) => oneLine(text.slice(0, FIELD_CHARS).toWellFormed()));
const body = z.string().nullish();
const thread = z.object({ number: z.int(), title: field, html_url: field });
const comment = z.object({ body, html_url: field });
const origin = z.object({ repository: z.object({ full_name: field }), sender: z.object({ login: field }) });

const named = ({ number, title }: z.output<typeof thread>): string => `#${number} ${JSON.stringify(title)}`;

/** Reads only the fields in `shape`, and throws nothing for a payload that lacks them. */
const reporter = <Shape extends z.ZodRawShape>(
  shape: Shape,
  report: (payload: z.output<z.ZodObject<Shape>>) => Report | 'ignore',
): z.ZodType<Report | 'ignore'> => z.object(shape).transform(report);

function commentReport(action: string, { body, html_url }: z.output<typeof comment>, place: string): Report {
  return {
    what: action === 'created' ? `commented on ${place}` : `${action} a comment on ${place}`,
    link: html_url,
    comment: action === 'deleted' ? undefined : body,
    quiet: action !== 'created',
  };
}

const REVIEW_VERBS = new Map([
  ['approved', 'approved'],
  ['changes_requested', 'requested changes on'],
]);

/** The other actions, such as a change of labels, are quiet. */
const PULL_REQUEST_VERBS = new Map([
  ['opened', 'opened'],
  ['reopened', 'reopened'],
  ['closed', 'closed'],
  ['synchronize', 'pushed to'],
  ['ready_for_review', 'marked as ready for review'],
  ['review_requested', 'requested a review of'],
]);

const REPORTERS = new Map(
  Object.entries({
    ping: reporter({}, () => 'ignore'),

    issue_comment: reporter(
      { action: field, comment, issue: thread.extend({ pull_request: z.object({}).nullish() }) },
      ({ action, comment, issue }) =>
        commentReport(action, comment, `${issue.pull_request ? 'pull request' : 'issue'} ${named(issue)}`),
    ),

    pull_request_review_comment: reporter(
      { action: field, pull_request: thread, comment: comment.extend({ path: field, line: z.int().nullish() }) },
      ({ action, comment, pull_request }) => {
        const place = `${comment.path}${comment.line ? `:${comment.line}` : ''}`;
        return commentReport(action, comment, `${place} in pull request ${named(pull_request)}`);
      },
    ),

    pull_request_review: reporter(
      { action: field, pull_request: thread, review: comment.extend({ state: field }) },
      ({ action, review, pull_request }) => {
        const verdict = REVIEW_VERBS.get(review.state.toLowerCase());
        const verb = action === 'submitted' ? (verdict ?? 'reviewed') : `${action} a review of`;
        // A review with no verdict and no words only holds line comments, and each of those is an event of its own.
        const quiet = action !== 'submitted' || !(verdict || review.body);
        return {
          what: `${verb} pull request ${named(pull_request)}`,
          link: review.html_url,
          comment: review.body,
          quiet,
        };
      },
    ),

    pull_request: reporter(
      { action: field, pull_request: thread.extend({ body, merged: z.boolean().nullish() }) },
      ({ action, pull_request }) => {
        const verb = action === 'closed' && pull_request.merged ? 'merged' : PULL_REQUEST_VERBS.get(action);
        const subject = `pull request ${named(pull_request)}`;
        return {
          what: verb ? `${verb} ${subject}` : `changed ${subject} (${action.replaceAll('_', ' ')})`,
          link: pull_request.html_url,
          comment: action === 'opened' ? pull_request.body : undefined,
          quiet: !verb,
        };
      },
    ),

    push: reporter(
      {
        ref: field,
        compare: field,
        deleted: z.boolean(),
        forced: z.boolean(),
        commits: z.array(z.object({ id: z.string(), message: z.string() })),
      },
      ({ ref, compare, deleted, forced, commits }) => {
        const target = ref.replace(/^refs\/heads\//, 'branch ').replace(/^refs\/tags\//, 'tag ');
        const count =
          commits.length === 0 ? '' : `${commits.length} ${commits.length === 1 ? 'commit' : 'commits'} to `;
        const subjects = commits
          .slice(-LISTED_COMMITS)
          .map(({ id, message }) => `${id.slice(0, 7)} ${message.split('\n', 1)[0]}`);
        const what = deleted ? `deleted ${target}` : `${forced ? 'force-pushed' : 'pushed'} ${count}${target}`;
        return { what, link: compare, comment: subjects.join('\n') };
      },
    ),

    workflow_run: reporter(
      {
        action: field,
        workflow: z.object({ name: field }).nullish(),
        workflow_run: z.object({
          name: field.nullish(),
          conclusion: field.nullish(),
          head_branch: field.nullish(),
          html_url: field,
        }),
      },
      ({ action, workflow, workflow_run: run }) => {
        if (action !== 'completed') return 'ignore';
        const name = JSON.stringify(run.name || workflow?.name || '');
        const result = run.conclusion?.replaceAll('_', ' ') || 'no result';
        const branch = run.head_branch ? ` on ${run.head_branch}` : '';
        return { what: `ran workflow ${name}${branch}, which ended with ${result}`, link: run.html_url };
      },
    ),
  }),
);

/** What a GitHub webhook says in a meeting, if anything. `event` is its `X-GitHub-Event`. */
export function messageFromGitHub(event: string, payload: object): SourceMessage | undefined {
  const report = REPORTERS.get(event)?.safeParse(payload).data;
  if (report === 'ignore') return undefined;
  const from = origin.safeParse(payload).data;
  if (!report || !from) return { text: `GitHub event ${field.parse(event)}:\n\n${quoteJson(payload)}` };
  const line = `${from.repository.full_name}: ${from.sender.login} ${report.what}: ${report.link}`;
  return { text: report.comment?.trim() ? `${line}\n\n${quoteText(report.comment)}` : line, quiet: report.quiet };
}
