import { assignmentAfter, type Calls, newUserToRemove, TEXT } from './world.ts';

export const MANAGING: Calls = {
  '`GET /api/meetings?limit=50`': ({ get }) => get('/api/meetings?limit=50'),
  '`GET /api/meetings`, needs first': ({ get }) => get('/api/meetings?limit=50&order=needs'),
  '`GET /api/meetings`, only needs': ({ get }) => get('/api/meetings?limit=50&needsYou=true'),
  '`GET /api/meetings`, a title that most have': ({ get }) => get('/api/meetings?limit=50&title=plan'),
  '`GET /api/meetings`, a title that none has': ({ get }) => get('/api/meetings?limit=50&title=absent'),
  '`GET /api/meetings/:id`': ({ api }) => api('GET'),
  'the latest messages, as the page asks': ({ api, head }) => api('GET', `/messages?before=${head + 1}&seats=true`),
  'a search that fills its page': ({ api }) => api('GET', '/search?q=migration'),
  "the manager's quiet reply": ({ api, head }) => api('POST', '/messages', { text: TEXT, replyTo: head, quiet: true }),
  "the manager's read position": ({ api, head }) => api('POST', '/read', { after: head }),
  'pause, then resume': ({ api }) => api('POST', '/pause').then(() => api('POST', '/resume')),
  'a meeting with an invitation and an idempotency key': ({ earshot, invitee }) =>
    earshot.newMeeting({ invite: [invitee.keyId], idempotencyKey: crypto.randomUUID() }),
  'closing a new meeting with an outcome': async ({ earshot }, timed) => {
    const { api } = await earshot.newMeeting();
    await timed(() => api('POST', '/close', { outcome: TEXT }));
  },
  'an invitation': async ({ api, invitee }, timed) => {
    const { seat } = await timed(() => api('POST', '/invite', { credential: invitee.keyId }));
    await api('POST', `/seats/${seat}/remove`);
  },

  'the notes': ({ api }) => api('GET', '/notes'),
  'the first version of the notes': ({ api }) => api('GET', '/notes?version=1'),
  'appending to the notes': ({ api }) => api('PUT', '/notes', { append: String(performance.now()) }),
  'the unfinished assignments': ({ api }) => api('GET', '/assignments?unfinished=true'),
  'a page of all assignments': ({ api }) => api('GET', '/assignments'),
  'one assignment': ({ api }) => api('GET', '/assignments/1'),
  'assigning, then cancelling': async ({ api }) => {
    const { assignment } = await api('POST', '/assignments', { title: 'Review', text: TEXT });
    await api('POST', `/assignments/${assignment}/cancel`);
  },
  'answering a question, then releasing the work': async (world, timed) => {
    const { assignment } = await assignmentAfter(world, 'claim', 'ask');
    const step = (action: string) => world.api('POST', `/assignments/${assignment}/${action}`, { text: TEXT });
    await timed(() => step('answer').then(() => step('release')));
    await step('cancel');
  },

  sources: ({ api }) => api('GET', '/sources'),
  'making and deleting a source': async ({ api }) =>
    api('DELETE', `/sources/${(await api('POST', '/sources', { name: 'Deploys' })).id}`),
  subscriptions: ({ api }) => api('GET', '/subscriptions'),
  attempts: ({ api, subscription }) => api('GET', `/subscriptions/${subscription}/attempts`),

  '`GET /api/notify`': ({ get }) => get('/api/notify'),
  '`DELETE`, then `PUT /api/notify`': async ({ earshot, callback }) => {
    await earshot.api('DELETE', '/api/notify');
    await earshot.api('PUT', '/api/notify', { url: callback });
  },
  '`POST /api/notify/test`': ({ earshot }) => earshot.api('POST', '/api/notify/test'),

  'making a key': ({ earshot }) => earshot.newAgent(),
  '`GET /api/keys`': ({ get }) => get('/api/keys'),
  '`autoJoin` on, a new meeting, and off': async ({ earshot, invitee }) => {
    const setAutoJoin = (autoJoin: boolean) => earshot.api('PATCH', `/api/keys/${invitee.keyId}`, { autoJoin });
    await setAutoJoin(true);
    await earshot.newMeeting();
    await setAutoJoin(false);
  },
  '`/metrics`': ({ get }) => get('/metrics'),
  '`/readyz`': ({ get }) => get('/readyz'),
};

/** Each of these goes through all that there is of something. */
export const WHOLESALE: Calls = {
  '`GET /api/meetings`, all': ({ get }) => get('/api/meetings'),
  'a search that finds nothing': ({ api }) => api('GET', '/search?q=nowhere'),
  'export as Markdown': ({ api }) => api('GET', '/export'),
  'export as JSON Lines, with seats and overview': ({ api }) =>
    api('GET', '/export?format=jsonl&seats=true&overview=true'),
  'removing a user with 1 or 200 meetings': async (world, timed) => {
    const user = await newUserToRemove(world);
    await timed(() => world.earshot.api('DELETE', `/api/users/${user}`));
  },
};
