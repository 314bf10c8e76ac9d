import type { ListeningKind } from '../types.ts';

export const numeral = (count: number): string => count.toLocaleString('en');
export const counted = (count: number, noun: string): string => `${numeral(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The API names a field before its fault, as in "title: over the limit". This makes a sentence of that. */
export function asSentence(problem: string): string {
  const joined = problem.replace(
    /(^|; )(\w+): (?:(?=must |is |needs )|(over ))/g,
    (_, start, field, over) => `${start}${field} ${over ? 'is over ' : ''}`,
  );
  return `${joined.charAt(0).toUpperCase()}${joined.slice(1)}${/[.!?…]$/.test(joined) ? '' : '.'}`;
}

export const LISTENING_BY: Record<ListeningKind, string> = {
  webhook: 'webhook',
  doorbell: 'doorbell',
  stream: 'stream',
  task: 'task',
  long_poll: 'long poll',
  poll: 'polling',
};

export const inviteSentence = (link: string): string =>
  `Join my Earshot meeting at ${link} and keep listening until it closes. Use meeting_join if you have it; otherwise fetch the link and follow its instructions.`;
