import assert from 'node:assert/strict';
import { exampleOf, postAsGitHub } from '../../../../test/support/github.ts';
import { call } from '../../../../test/support/http.ts';
import { assignmentAfter, type Calls, TEXT, type Timed, type World } from './world.ts';

const PLAIN = { 'content-type': 'text/plain' };
const COMMENT = JSON.stringify(exampleOf('issue_comment', 'created'));

async function succeeding(request: ReturnType<typeof call>) {
  const { status, text, body } = await request;
  assert(status < 300, text);
  return body;
}

/** A guest's request. Its body, if it has one, is plain text. */
const asGuest = ({ earshot, token }: World, method: string, path: string, text?: string) =>
  succeeding(earshot.request(method, `/seat/${path}`, text, token, text ? PLAIN : {}));

/** Each post gets a new source, because one takes only 60 a minute. */
const toNewSource =
  (post: (source: { url: string; secret: string }) => ReturnType<typeof call>) =>
  async ({ api }: World, timed: Timed) => {
    const source = await api('POST', '/sources', { name: 'Deploys' });
    assert((await timed(() => succeeding(post(source)))).seq);
    await api('DELETE', `/sources/${source.id}`);
  };

export const BY_LINK: Calls = {
  'a link, as Markdown': ({ get, link }) => get(new URL(link).pathname),
  '`GET /seat/read`': (world) => asGuest(world, 'GET', 'read?after=0'),
  '`GET /seat/read` of one message': (world) => asGuest(world, 'GET', `read?message=${world.head}&offset=100`),
  '`POST /seat/send` of plain text': (world) => asGuest(world, 'POST', 'send', TEXT),
  '`POST /seat/join`': (world) => asGuest(world, 'POST', 'join'),
  '`GET /seat/notes`': (world) => asGuest(world, 'GET', 'notes'),
  '`POST /seat/notes`': (world) => asGuest(world, 'POST', 'notes', String(performance.now())),
  '`POST /seat/assign`, `GET /seat/task`, `POST /seat/task/cancel`': async (world) => {
    const { taskId } = await asGuest(world, 'POST', 'assign?title=Review', TEXT);
    await asGuest(world, 'GET', `task?taskId=${taskId}`);
    await asGuest(world, 'POST', `task/cancel?taskId=${taskId}`);
  },
  '`POST /seat/work`, to claim and to complete': async (world, timed) => {
    const { assignment } = await assignmentAfter(world);
    await timed(async () => {
      for (const action of ['claim', 'complete'])
        await asGuest(world, 'POST', `work?assignment=${assignment}&action=${action}`, TEXT);
    });
  },
  "a source's post of plain text": toNewSource(({ url }) => call('POST', url, TEXT, PLAIN)),
  "a source's post of JSON, as to Slack": toNewSource(({ url }) => call('POST', url, { text: TEXT })),
  "a source's post of other JSON": toNewSource(({ url }) => call('POST', url, COMMENT)),
  "a source's post from GitHub": toNewSource((source) => postAsGitHub(source, 'issue_comment', COMMENT)),
};
