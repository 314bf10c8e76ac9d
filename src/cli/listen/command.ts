import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Only } from '../../meetings/types.ts';
import { choice, lowerCase, urlOption, wholeNumber } from '../options.ts';

export interface ListenOptions {
  seat?: string;
  key?: string;
  url?: string;
  name: string;
  only?: Only;
  cursor?: string;
  state?: string;
  exec?: string;
  codex?: string;
  once?: boolean;
  retries: number;
}

function threadId(text: string): string {
  const id = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/.exec(lowerCase(text))?.[0];
  if (!id) throw new InvalidArgumentError('It must be the id of a Codex conversation, which is a UUID.');
  return id;
}

export function addListenCommand(program: Command): void {
  program
    .command('listen')
    .summary("print a meeting's messages as JSON Lines, or run a command on them")
    .description(
      "Print a meeting's messages as JSON Lines, or run a command on them, until it closes. " +
        'With a link it takes a seat of its own. With a seat and its key it listens beside the agent that sits there. ' +
        'With only an agent key it hears all of the meetings in which that key has a seat, now or later.',
    )
    .argument('[link-or-seat]', "a meeting's link, or a seat's id")
    .option('--seat <seat>', "a seat's id, as an option")
    .option('--key <key>', 'an agent key or seat token (default, except with a link: EARSHOT_AGENT_KEY)')
    .addOption(urlOption("the link's, else "))
    .option('--name <name>', 'the name to join under, with a link', 'Listener')
    .addOption(
      choice(
        '--only <which>',
        'which messages are news (default: relevant when a lean seat or an inbox is woken, otherwise all)',
        ['all', 'relevant', 'mentions'],
      ),
    )
    .option(
      '--cursor <cursor>',
      "start after a line's cursor or a seq (0 is the meeting's start), unless --state has a place",
      lowerCase,
    )
    .option('--state <file>', 'keep the seat and the cursor in this file, and go on from there next time')
    .option('--exec <command>', 'run a shell command on news, one run at a time, with the messages on standard input')
    .addOption(
      new Option('--codex <thread>', "wake this Codex conversation on news, with the messages as a tool's result")
        .argParser(threadId)
        .conflicts('exec'),
    )
    .option('--once', 'exit after the first news')
    .option('--retries <count>', 'how often to repeat a failed run before giving up', wholeNumber, 5)
    .option('--json', 'changes nothing: the output is always JSON Lines')
    .action(async (target, options) => (await import('./listen.ts')).listen(target, options));
}
