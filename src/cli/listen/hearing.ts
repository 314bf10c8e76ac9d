import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ProtocolError, ProtocolErrorCode, UnauthorizedError } from '@modelcontextprotocol/client';
import { type EventSubscription, EventsError } from '@modelcontextprotocol/client/ext/events';
import { EarshotError } from '../../base/errors.ts';
import { parseCursor, terminationError } from '../../events/wire.ts';
import { END_REASONS } from '../../meetings/listening/interest.ts';
import { Refused } from '../../meetings/refusals.ts';
import type { OwnSeat } from '../../meetings/seats/seat-list.ts';
import type { EndReason, Message } from '../../meetings/types.ts';
import { unreachable } from '../api.ts';
import type { McpClient } from '../mcp-client.ts';
import { tell } from '../terminal.ts';

export interface MessageData {
  meeting: string;
  seat: string;
  message: Message;
  addressedToYou: boolean;
}

/** One line of output. */
export type Heard = Message & Omit<MessageData, 'message'> & { cursor: string };

const DOOR_CHECK_MS = 1000;
const LARGEST_BATCH = 100;
const NATURAL_ENDS: EndReason[] = ['closed', 'left'];

const ownSeats = async (mcp: McpClient): Promise<OwnSeat[]> =>
  (await mcp.tool<{ seats: OwnSeat[] }>('meeting_list')).seats;

/** Leaves out what a lean seat's agent has read already, as far as that can be learned now. */
export async function withoutRead(mcp: McpClient, batch: Heard[]): Promise<Heard[]> {
  const seats = (await ownSeats(mcp).catch(() => [])).filter(({ lean }) => lean);
  const read = new Map(seats.map(({ seat, cursor, meeting }) => [seat, parseCursor(cursor, meeting.id)?.position]));
  return batch.filter(({ seat, seq }) => seq > (read.get(seat) ?? 0));
}

/** The seat, once it is no longer knocking. This asks again and again, because a wait would replace the agent's own. */
export async function pastTheDoor(mcp: McpClient, seat: string, signal: AbortSignal): Promise<OwnSeat | undefined> {
  const find = async (): Promise<OwnSeat | undefined> => (await ownSeats(mcp)).find((own) => own.seat === seat);
  let own = await find();
  if (own?.status === 'knocking') tell(`${own.name} is at the door of "${own.meeting.title}", waiting to be let in.`);
  while (own?.status === 'knocking') {
    if (own.meeting.status === 'closed') throw new Refused('closed');
    await sleep(DOOR_CHECK_MS, undefined, { signal });
    // Anything but a refusal may be a restart.
    own = await find().catch((error) => (error instanceof UnauthorizedError ? Promise.reject(error) : own));
  }
  return own;
}

/**
 * Whatever has arrived, each time that the caller is ready, with what follows within `lingerMs` of it. What came before
 * an end is yielded before it is thrown.
 */
export async function* inBatches(
  subscription: EventSubscription<MessageData>,
  lingerMs: number,
): AsyncGenerator<Heard[]> {
  const events = subscription[Symbol.asyncIterator]();
  const pull = (): Promise<Heard | { end: unknown }> =>
    events.next().then(
      ({ done, value }) => {
        if (done) return { end: undefined };
        const { message, ...rest } = value.data;
        return { ...message, ...rest, cursor: value.cursor as string };
      },
      (end) => ({ end }),
    );

  for (let coming = pull(); ; ) {
    const batch: Heard[] = [];
    let arrived: Awaited<typeof coming> | undefined = await coming;
    if ('end' in arrived) {
      if (arrived.end) throw arrived.end;
      return;
    }
    while (arrived && !('end' in arrived) && batch.length < LARGEST_BATCH) {
      batch.push(arrived);
      coming = pull();
      arrived = await Promise.race([coming, lingerMs ? sleep(lingerMs, undefined) : nextTurn(undefined)]);
    }
    yield batch;
  }
}

export const endedNaturally = (error: unknown): boolean =>
  error instanceof EventsError &&
  NATURAL_ENDS.some((reason) =>
    isDeepStrictEqual(
      { code: error.code, message: error.message, data: error.data },
      terminationError(error.code, END_REASONS[reason]),
    ),
  );

/** A failure of the MCP client, in words for a person. */
export function explain(error: unknown, url: string): EarshotError {
  if (error instanceof EarshotError) return error;
  if (error instanceof EventsError)
    return new EarshotError('forbidden', (error.data as { reason?: string } | undefined)?.reason ?? error.message);
  if (error instanceof ProtocolError)
    return new EarshotError(
      error.code === ProtocolErrorCode.InternalError ? 'unavailable' : 'invalid_argument',
      error.message,
    );
  if (error instanceof UnauthorizedError)
    return new EarshotError(
      'unauthorized',
      `${url} refused the key. It takes an agent key or seat token that has not been revoked.`,
    );
  return unreachable(url, error);
}
