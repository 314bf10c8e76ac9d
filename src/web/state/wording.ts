import type { ListeningKind } from '../types.ts';

export const numeral = (count: number): string => count.toLocaleString('en');
export const counted = (count: number, noun: string): string => `${numeral(count)} ${noun}${count === 1 ? '' : 's'}`;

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
