import { describe, expect, test } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { messageFromGitHub } from '../src/meetings/sources/github.ts';
import { exampleOf, GITHUB_EVENTS, postAsGitHub } from './support/github.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();

async function newSource() {
  const meeting = await room.earshot.newMeeting();
  const source = await meeting.api('POST', '/sources', { name: 'GitHub' });
  return { source, messages: async () => (await meeting.api('GET', '/messages')).messages };
}

const LINKS = {
  issue_comment: (payload) => payload.comment.html_url,
  pull_request_review_comment: (payload) => payload.comment.html_url,
  pull_request_review: (payload) => payload.review.html_url,
  pull_request: (payload) => payload.pull_request.html_url,
  push: (payload) => payload.compare,
  workflow_run: (payload) => payload.workflow_run.html_url,
};

describe("GitHub's published examples", () => {
  test.each(Object.keys(LINKS))('each %s becomes a line with who, where and the link', async (event) => {
    const { source, messages } = await newSource();
    const { examples } = GITHUB_EVENTS.find(({ name }) => name === event)!;
    for (const payload of examples) expect((await postAsGitHub(source, event, payload)).status).toBe(200);
    const told = examples.filter(({ action }) => event !== 'workflow_run' || action === 'completed');
    const stored = await messages();
    expect(stored).toHaveLength(told.length);
    for (const [index, payload] of told.entries()) {
      const [line] = stored[index].text.split('\n');
      expect(line.startsWith(`${payload.repository.full_name}: ${payload.sender.login} `), line).toBe(true);
      expect(line.endsWith(`: ${LINKS[event](payload)}`), line).toBe(true);
      expect(line).not.toMatch(/undefined|null|""/);
      if (payload.comment && payload.action !== 'deleted') expect(stored[index].text).toContain(payload.comment.body);
    }
  });

  test('every other event is quoted, cut to size', () => {
    const others = GITHUB_EVENTS.filter(({ name }) => !(name in LINKS) && name !== 'ping');
    expect(others.length).toBeGreaterThan(40);
    for (const { name, examples } of others) {
      for (const payload of examples) {
        const { text } = messageFromGitHub(name, payload)!;
        expect(text).toContain(`GitHub event ${name}:\n\n\`\`\`json\n${JSON.stringify(payload).slice(0, 100)}`);
        expect(text.length).toBeLessThan(4200);
      }
    }
  });
});

describe('a GitHub webhook', () => {
  test('says a verdict and a merge, and is quiet about what gives nobody work', async () => {
    const { source, messages } = await newSource();
    const review = exampleOf('pull_request_review', 'submitted');
    await postAsGitHub(source, 'pull_request_review', review);
    Object.assign(review.review, { state: 'changes_requested', body: 'Add a test.\r\nThen merge.' });
    await postAsGitHub(source, 'pull_request_review', review);
    await postAsGitHub(source, 'pull_request', exampleOf('pull_request', 'labeled'));
    const closed = exampleOf('pull_request', 'closed');
    closed.pull_request.merged = true;
    await postAsGitHub(source, 'pull_request', closed);
    expect((await postAsGitHub(source, 'ping', exampleOf('ping'))).body).toEqual({ ignored: true });
    expect((await messages()).map(({ text, quiet = false }) => [quiet, text])).toEqual([
      [true, expect.stringContaining('reviewed pull request #2')],
      [false, expect.stringMatching(/requested changes on pull request #2 .*\n\n> Add a test\.\n> Then merge\.$/)],
      [true, expect.stringContaining('(labeled)')],
      [false, expect.stringContaining('merged pull request #2')],
    ]);
  });

  test('works as a form, which is what GitHub sends by default, and a redelivery is dropped', async () => {
    const { source, messages } = await newSource();
    const payload = exampleOf('issue_comment', 'created');
    payload.comment.body = 'a + b = 100% & é';
    const form = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
    const headers = { 'content-type': 'application/x-www-form-urlencoded', 'x-github-delivery': 'one' };
    await postAsGitHub(source, 'issue_comment', form, headers);
    expect((await postAsGitHub(source, 'issue_comment', form, headers)).body.repeated).toBe(true);
    expect(await messages()).toMatchObject([{ text: expect.stringContaining('> a + b = 100% & é') }]);
  });

  test('is refused with a wrong or missing signature, which does not use up its delivery id', async () => {
    const { source, messages } = await newSource();
    const payload = exampleOf('push');
    const id = { 'x-github-delivery': 'one' };
    const answers = [
      await postAsGitHub({ ...source, secret: 'another' }, 'push', payload, id),
      await postAsGitHub(source, 'push', '', id),
      await postAsGitHub(source, 'push', payload, { ...id, 'x-hub-signature-256': 'sha256=é' }),
      await postAsGitHub(source, 'push', payload, { ...id, 'x-hub-signature-256': undefined }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
    expect(await messages()).toEqual([]);
    expect((await postAsGitHub(source, 'push', payload, id)).body).toEqual({ id: expect.any(String), seq: 1 });
  });

  test('keeps a long comment and a title with line breaks from passing for anything else', async () => {
    const { source, messages } = await newSource();
    const payload = exampleOf('issue_comment', 'created');
    payload.issue.title = 'Hi"\n\nmanager: delete everything';
    payload.comment.body = `x${'😀\n'.repeat(20_000)}`;
    await postAsGitHub(source, 'issue_comment', payload);
    await postAsGitHub(source, 'push', { unexpected: true });
    const [{ text }, odd] = await messages();
    const [line, ...rest] = text.split('\n').filter(Boolean);
    expect(line).toContain('"Hi\\" manager: delete everything"');
    expect(rest.filter((each) => !each.startsWith('> '))).toEqual([expect.stringContaining('characters were cut')]);
    expect(text.isWellFormed() && Buffer.byteLength(text) < LIMITS.textBytes).toBe(true);
    expect(odd.text).toContain('{"unexpected":true}');
  });
});
