import { inboxOf } from '../../../../test/support/inbox.ts';
import { inParallel } from '../../../../test/support/until.ts';
import { assign, work } from '../../../../test/support/work.ts';
import { type Bench, startEarshot } from '../../contenders.ts';
import { textOf } from '../../listeners.ts';
import { filledRoom } from '../long-meeting.ts';

export type Size = Record<'messages' | 'subscribers' | 'meetings' | 'assignments', number>;
export type World = Awaited<ReturnType<typeof newWorld>>;

/** Marks the part of a call that counts, where the rest only sets it up or tidies after it. */
export type Timed = <Result>(part: () => Promise<Result>) => Promise<Result>;
export type Calls = Record<string, (world: World, timed: Timed) => Promise<unknown>>;

type FilledRoom = Awaited<ReturnType<typeof filledRoom>>;

export const TEXT = textOf(400);

/** An assignment of `speaker`'s, on which `early` has taken these steps. */
export async function assignmentAfter({ speaker, early }: FilledRoom, ...actions: string[]) {
  const assigned: { assignment: number; taskId: string } = await assign(speaker, 'Add the index');
  for (const action of actions) await work(early, assigned.assignment, action, TEXT);
  return assigned;
}

export const assignAndComplete = (room: FilledRoom) => assignmentAfter(room, 'claim', 'checkpoint', 'complete');

/**
 * One user's server, with a meeting that is as full as the rest of it. Two credentials sit in every meeting: `early`'s
 * has read the others, and `standing` has its invitation unread in each.
 */
export async function newWorld(bench: Bench, size: Size) {
  const server = await startEarshot(bench);
  const { earshot } = server;
  const room = await filledRoom(server, size.messages);
  const [standing, invitee] = [await earshot.newAgent(), await earshot.newAgent()];
  await inParallel(size.meetings - 1, 32, async () => {
    const { link } = await earshot.newMeeting({ invite: [standing.keyId] });
    await room.early.agent.join(link, 'Early');
  });

  const [callback] = bench.listeners.urls(1) as [string];
  await inParallel(size.subscribers, 1, async () => (await room.seat()).subscribe(callback, { only: 'mentions' }));
  const [{ id: subscription }] = (await room.api('GET', '/subscriptions')).subscriptions;
  const { token } = await earshot.api('POST', `${new URL(room.link).pathname}/join`, { name: 'Guest' });
  const { seat: standingSeat } = await room.api('POST', '/invite', { credential: standing.keyId, name: 'Standing' });
  await inParallel(size.assignments, 8, () => assignAndComplete(room));
  await room.api('POST', '/sources', { name: 'CI' });
  await room.api('PATCH', '', { title: 'The full one' });
  await earshot.api('PUT', '/api/notify', { url: callback });

  return {
    ...room,
    size,
    earshot,
    callback,
    subscription: subscription as string,
    token: token as string,
    invitee,
    standing,
    standingSeat: standingSeat as string,
    inbox: inboxOf(standing),
    get: (path: string) => earshot.api('GET', path),
    latestSeq: async (): Promise<number> => (await room.api('GET')).head,
  };
}

/** A user with as many of the world's meetings as a removal deletes before it answers. */
export async function newUserToRemove({ earshot, size }: World): Promise<string> {
  const { id, managerKey } = await earshot.newUser();
  await inParallel(Math.min(size.meetings, 200), 16, () =>
    earshot.api('POST', '/api/meetings', { title: 'Plan' }, managerKey),
  );
  return id;
}
