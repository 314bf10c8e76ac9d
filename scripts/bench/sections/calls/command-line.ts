import assert from 'node:assert/strict';
import { runCli } from '../../../../test/support/earshot.ts';
import { assignmentAfter, type Calls, newUserToRemove, TEXT, type World } from './world.ts';

async function run({ earshot }: World, ...args: string[]): Promise<void> {
  const command = runCli(args, earshot.env);
  assert.equal(await command.exited, 0, command.stderr);
}

/** Rows for commands that need nothing set up, each named by its words. `<…>` stands for something of the world's. */
function plain(...lines: string[]): Calls {
  const call = (line: string) => (world: World) => {
    const known: Record<string, string> = {
      '<id>': world.id,
      '<title>': 'The full one',
      '<link>': world.link,
      '<seat>': world.standingSeat,
      '<key>': world.standing.keyId,
      '<agent-key>': world.standing.key,
      '<url>': world.callback,
      '<seq>': String(world.head),
    };
    return run(world, ...line.split(' ').map((word) => known[word] ?? word));
  };
  return Object.fromEntries(lines.map((line) => [`\`earshot ${line}\``, call(line)]));
}

const onQuestion =
  (action: string): Calls[string] =>
  async (world, timed) => {
    const { assignment } = await assignmentAfter(world, 'claim', 'ask');
    await timed(() => run(world, 'assignment', action, world.id, String(assignment), TEXT));
  };

export const COMMAND_LINE: Calls = {
  ...plain(
    '--help',
    'meeting list',
    'meeting list --needs-you',
    'meeting list --title absent',
    'meeting show <id>',
    'meeting show <title>',
    'meeting read <id>',
    'meeting search <id> migration',
    'meeting create Plan --invite <key>',
    'notes show <id>',
    'notes append <id> Thursday',
    'assignment list <id>',
    'assignment show <id> 1',
    'assignment create <id> Review',
    'source list <id>',
    'notify set <url>',
    'notify show',
    'notify test',
    'notify attempts',
    'notify replay',
    'notify skip',
    'key update <key> --no-auto-join',
    'key subscriptions <key>',
    'key attempts <key> meeting.message',
    'key replay <key> meeting.message',
    'key skip <key> meeting.message',
    'user whoami',
    'listen <seat> --key <agent-key> --once',
    'listen <link> --cursor <seq> --once',
  ),
  '`earshot listen --key <agent-key> --once`': async (world, timed) => {
    const { cursor } = await world.inbox.poll(null);
    await world.say(TEXT);
    await timed(() => run(world, 'listen', '--key', world.standing.key, '--cursor', cursor, '--once'));
  },
  '`earshot meeting invite`': async (world, timed) => {
    await timed(() => run(world, 'meeting', 'invite', world.id, world.invitee.keyId));
    const { seat } = await world.api('POST', '/invite', { credential: world.invitee.keyId });
    await world.api('POST', `/seats/${seat}/remove`);
  },
  '`earshot notes replace`': async (world, timed) => {
    const { version } = await world.api('GET', '/notes');
    await timed(() => run(world, 'notes', 'replace', world.id, `${version} ${TEXT}`, '--from', String(version)));
  },
  '`earshot assignment answer`': onQuestion('answer'),
  '`earshot assignment release`': onQuestion('release'),
  '`earshot assignment cancel`': onQuestion('cancel'),
  '`earshot source create`, then `delete`': async (world) => {
    for (const action of ['create', 'delete']) await run(world, 'source', action, world.id, 'Deploys');
  },
  '`earshot notify delete`': async (world, timed) => {
    await timed(() => run(world, 'notify', 'delete'));
    await world.earshot.api('PUT', '/api/notify', { url: world.callback });
  },
  '`earshot user remove`, with 1 or 200 meetings': async (world, timed) => {
    const user = await newUserToRemove(world);
    await timed(() => run(world, 'user', 'remove', user, '--yes'));
  },
  'stop and start': ({ earshot }) => earshot.restart(),
};
