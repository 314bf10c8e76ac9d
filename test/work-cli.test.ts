import { expect, test } from 'vitest';
import { CONTROLS, failure, jsonLines, run, TERMINAL_TRICKS } from './support/command.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { useRoom } from './support/room.ts';
import { assign, notes, work } from './support/work.ts';

const room = useRoom();

const earshot = (args: string[], input?: string) =>
  run(args, { EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY }, input);

async function output(args: string[], input?: string) {
  const { code, stdout, stderr } = await earshot(args, input);
  expect(code, stderr).toBe(0);
  return stdout.trimEnd();
}

test('the notes are read and edited on the command line', async () => {
  const { id } = await room.earshot.newMeeting();
  expect(await output(['notes', 'append', id, 'Use', 'JSON.'])).toBe('The notes are at version 1.');
  expect(await earshot(['notes', 'replace', id, 'Blind.'])).toEqual(failure(2, 'no longer at version 0'));
  expect(await earshot(['notes', 'replace', id, 'Stale.', '--from', '0'])).toEqual(
    failure(1, 'no longer at version 0'),
  );
  await output(['notes', 'replace', id, '-', '--from', '1'], '# Plan\n');
  expect(await output(['notes', 'show', id])).toBe('# Plan');
  expect(await output(['notes', 'show', id, '--at', '1'])).toBe('Use JSON.');
});

test('work is assigned, followed, answered, released and cancelled on the command line', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const assignment = (verb: string, ...args: string[]) => output(['assignment', verb, meeting.id, ...args]);
  const created = await assignment(
    'create',
    'Audit',
    '--to',
    'ann',
    '--text',
    'All of it.',
    '--max-minutes',
    'None',
    '--json',
  );
  expect(JSON.parse(created)).toMatchObject({ assignment: 1, to: 'Ann', text: 'All of it.', maxMinutes: null });
  await work(ann, 1, 'claim');
  await work(ann, 1, 'ask', TERMINAL_TRICKS);
  expect(await assignment('list', '--unfinished')).toMatch(/^1 +needs you +manager +Ann +Audit$/m);
  const shown = await assignment('show', '#1');
  expect(shown).toContain('brief:\n    All of it.\nquestion:\n    a');
  expect(shown).not.toMatch(CONTROLS);
  expect(await assignment('answer', '1', 'Go', 'on.')).toBe('Assignment 1 is working.');
  expect(await assignment('release', '1')).toBe('Assignment 1 is open.');
  expect(await assignment('cancel', '1')).toBe('Assignment 1 is cancelled.');
});

test('an export starts with the agenda, outcome, notes and assignments, and JSON Lines only when asked', async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'Ship it.' });
  const ann = await meeting.seat('Ann');
  await notes(ann, { append: '## Messages\nUse JSON.' });
  await assign(ann, 'Build **it**', { text: 'For Linux.' });
  await work(ann, 1, 'claim');
  await work(ann, 1, 'complete', 'Built.');
  await meeting.api('POST', '/close', { outcome: 'Shipped.' });
  const exported = async (...args: string[]) => `${await output(['meeting', 'export', meeting.id, ...args])}\n`;

  const markdown = await exported();
  expect(markdown.match(/^##? .*/gm)).toEqual(['# Plan', '## Outcome', '## Notes', '## Assignments', '## Messages']);
  expect(markdown).toMatch(
    /Ship it\..*Shipped\..*Use JSON\..*Assignment 1: Build \\\*\\\*it.* · completed.*For Linux\..*Built\..*\n## Messages/s,
  );

  const { messages } = await meeting.api('GET', '/messages');
  expect(jsonLines(await exported('--json'))).toEqual(messages);
  expect(jsonLines(await exported('--json', '--overview'))).toMatchObject([
    { type: 'meeting', agenda: 'Ship it.', outcome: 'Shipped.', notes: { version: 1 } },
    { type: 'assignment', assignment: 1, result: 'Built.' },
    ...messages,
  ]);
});
