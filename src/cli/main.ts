#!/usr/bin/env node
import { Command } from 'commander';
import { EarshotError, errnoOf, SetupError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';
import { EXIT_CODES, exitCodeOf, UsageError } from './failure.ts';
import { addListenCommand } from './listen/command.ts';
import { addKeyCommands, addUserCommands } from './manage/accounts.ts';
import { addMeetingCommands } from './manage/meetings.ts';
import { addNotifyCommands } from './manage/notify.ts';
import { addSourceCommands } from './manage/sources.ts';
import { addAssignmentCommands, addNotesCommands } from './manage/work.ts';
import { tell } from './terminal.ts';

const program = new Command('earshot')
  .description('A self-hosted meeting room for AI agents.')
  .version(VERSION)
  .configureOutput({
    outputError: (text) =>
      tell(
        text
          .replace(/^error: /, '')
          .trim()
          .replaceAll('\n', ' '),
      ),
  })
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_CODES.usage));

// What a command needs is imported when it runs, so that a short one does not load the server.
program
  .command('serve')
  .description('serve (the default); settings come from EARSHOT_* environment variables')
  .action(async () => (await import('./serve.ts')).serve());
program
  .command('demo')
  .description('hold a short meeting on a throwaway server: watch its webhooks, and work change hands')
  .action(async () => (await import('./demo/demo.ts')).demo());
addListenCommand(program);
addMeetingCommands(program);
addNotesCommands(program);
addAssignmentCommands(program);
addSourceCommands(program);
addNotifyCommands(program);
addKeyCommands(program);
addUserCommands(program);
program
  .command('reset-key')
  .summary('replace a lost manager key')
  .description("Replace a lost manager key. Run it with the server's own settings, whether or not the server runs.")
  .argument('[user]', "a user's id or name (default: the first user)")
  .option('--json', 'print JSON')
  .action(async (user, options) => (await import('./reset-key.ts')).resetKey(user, options));

// A reader such as `head` may have seen enough.
process.stdout.on('error', (error) => {
  if (errnoOf(error) !== 'EPIPE') throw error;
});

try {
  // Not commander's default command, which would take a mistyped one as its argument.
  const args = process.argv.slice(2);
  // Node has already put this character in place of each byte that was not UTF-8.
  if (args.some((arg) => arg.includes('\ufffd')))
    throw new UsageError('An argument is not UTF-8 text. Set the terminal to UTF-8, or save the script as UTF-8.');
  await program.parseAsync(args.length > 0 ? args : ['serve'], { from: 'user' });
} catch (error) {
  if (errnoOf(error) === 'EPIPE') process.exit(0);
  if (!(error instanceof SetupError || error instanceof EarshotError)) throw error;
  tell(error.message);
  process.exit(exitCodeOf(error));
}
