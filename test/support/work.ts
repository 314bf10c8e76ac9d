import type { Seat } from './agent.ts';

export const assign = (seat: Seat, title: string, more = {}) =>
  seat.agent.tool('meeting_assign', { seat: seat.id, title, ...more });

export const work = (seat: Seat, assignment: number | string, action: string, text?: string, more = {}) =>
  seat.agent.tool('meeting_work', { seat: seat.id, assignment, action, text, ...more });

export const notes = (seat: Seat, change = {}) => seat.agent.tool('meeting_notes', { seat: seat.id, ...change });

/** What a call fails with. */
export const failure = (call: Promise<unknown>): Promise<any> =>
  call.then(
    (result) => Promise.reject(new Error(`It succeeded: ${JSON.stringify(result)}`)),
    (error) => ({ ...error, message: error.message }),
  );
