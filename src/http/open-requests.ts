import { EarshotError } from '../base/errors.ts';
import { meetingOf } from '../base/ids.ts';
import { inBinaryUnits, LIMITS } from '../base/limits.ts';
import type { Agent } from '../meetings/types.ts';

/** So much of something that one subject may have at once. */
class Allowance {
  private readonly used = new Map<string, number>();

  constructor(
    private readonly most: number,
    readonly description: string,
  ) {}

  hasRoom(subject: string, amount: number): boolean {
    return (this.used.get(subject) ?? 0) + amount <= this.most;
  }

  add(subject: string, amount: number): void {
    const used = (this.used.get(subject) ?? 0) + amount;
    if (used === 0) this.used.delete(subject);
    else this.used.set(subject, used);
  }
}

type Charge = [allowance: Allowance, subject: string, amount: number];

const requestsOf = (whom: string, most: number): Allowance =>
  new Allowance(most, `${most.toLocaleString('en-US')} open requests for ${whom}`);
const bodiesOf = (whom: string, most: number): Allowance =>
  new Allowance(most, `${inBinaryUnits(most)} in the bodies of open requests for ${whom}`);

/** Roughly the memory that a parsed body takes. */
function sizeOf(value: unknown): number {
  let size: number = LIMITS.bytesPerValue;
  if (typeof value === 'string') size += value.length;
  else if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else if (typeof value === 'object')
    for (const name in value) size += name.length + sizeOf((value as Record<string, unknown>)[name]);
  return size;
}

/** Bounds the requests that one caller has open in this process, held ones above all, and what their bodies take. */
export class OpenRequests {
  private readonly ofCredential = requestsOf('a credential', LIMITS.openRequestsPerCredential);
  private readonly ofGuest = requestsOf('a guest', LIMITS.openRequestsPerGuest);
  private readonly ofGuests = requestsOf("a meeting's guests", LIMITS.openRequestsOfGuests);
  private readonly ofTask = requestsOf('a task', LIMITS.heldPollsPerTask);
  private readonly bodiesOfCredential = bodiesOf('a credential', LIMITS.openBodyBytesPerCredential);
  private readonly bodiesOfGuests = bodiesOf("a meeting's guests", LIMITS.openBodyBytesOfGuests);

  /** Runs `work` or refuses it. `body` is what stays in memory meanwhile, and a list is a batch of requests. */
  during<Result>(
    { credential, seat }: Pick<Agent, 'credential' | 'seat'>,
    body: unknown,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const count = Array.isArray(body) ? Math.max(1, body.length) : 1;
    // Anyone with the link can become another guest, so a meeting's guests also count together.
    const meeting = seat && meetingOf(seat);
    const charges: Charge[] = [[meeting ? this.ofGuest : this.ofCredential, credential, count]];
    if (meeting) charges.push([this.ofGuests, meeting, count]);
    const size = sizeOf(body);
    if (size > LIMITS.ordinaryBodyBytes)
      charges.push(meeting ? [this.bodiesOfGuests, meeting, size] : [this.bodiesOfCredential, credential, size]);

    const [full] = charges.find(([allowance, subject, amount]) => !allowance.hasRoom(subject, amount)) ?? [];
    if (full) throw new EarshotError('rate_limited', `Over the limit of ${full.description}. Let some end first.`);
    return charged(charges, work);
  }

  /** Runs `hold`, or returns nothing when the task has all the held polls that it may. */
  holdingTask<Result>(agent: Agent, taskId: string, hold: () => Promise<Result>): Promise<Result> | undefined {
    // With the credential, so that a stranger who knows the id cannot use up the owner's allowance.
    const subject = `${agent.credential} ${taskId}`;
    return this.ofTask.hasRoom(subject, 1) ? charged([[this.ofTask, subject, 1]], hold) : undefined;
  }
}

async function charged<Result>(charges: Charge[], work: () => Promise<Result>): Promise<Result> {
  for (const [allowance, subject, amount] of charges) allowance.add(subject, amount);
  try {
    return await work();
  } finally {
    for (const [allowance, subject, amount] of charges) allowance.add(subject, -amount);
  }
}
