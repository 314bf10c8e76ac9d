import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Meeting } from '../../test/support/earshot.ts';
import { inParallel, until } from '../../test/support/until.ts';
import { Audience } from './audience.ts';
import { Deployment, RETRY_DELAYS_MS } from './deployment.ts';
import { Dice } from './dice.ts';
import { type Fault, roundsOf } from './faults.ts';
import type { History, Round } from './history.ts';
import type { Mutant } from './mutants.ts';
import { AFTERMATH_MS, UNSAVED_MS } from './repeats.ts';

export interface Plan {
  seed: string;
  /** The run goes on until it has had both. */
  faults: number;
  deliveries: number;
  meetings: number;
  /** The names of the faults to strike with, one at a time and in this order, in place of the seed's choice. */
  only?: string[];
  without?: Mutant;
  /** Rejects to cut the run short. */
  interrupted?: Promise<never>;
  onRound?(round: Round): void;
}

/** Long enough past the promised 15 s to tell late from lost. */
const PATIENCE_MS = 25_000;
/** Longer than one fault's aftermath and the next one's unsaved time, so that some deliveries have no excuse. */
const BETWEEN_ROUNDS_MS = AFTERMATH_MS + UNSAVED_MS + 1000;
/** An attempt times out after 5 s, so endpoints that stand still for much of that may answer too late. */
const STALL_MS = 2500;

/** BullMQ clears away a job that a dead worker had in hand at the second of its checks, which are a minute apart. */
const CLEAN_UP_MS = 150_000;

/** Waits for a condition, and leaves it to the checker to say what it means if that never holds. */
const hopeFor = (condition: () => unknown, ms = PATIENCE_MS): Promise<unknown> => until(condition, ms).catch(() => {});

class Run {
  private readonly dice: Dice;
  private meetings: Meeting[] = [];
  private readonly history: History;

  constructor(
    private readonly plan: Plan,
    private readonly deployment: Deployment,
    private readonly audience: Audience,
  ) {
    this.dice = new Dice(plan.seed);
    this.history = {
      accepted: Array.from({ length: plan.meetings }, () => []),
      subscribers: audience.members,
      rounds: [],
      blows: [],
      attemptsPerEvent: RETRY_DELAYS_MS.length + 1,
      leftovers: [],
      incidents: [],
    };
  }

  async play(): Promise<History> {
    const { deployment, audience, history } = this;
    this.meetings = await inParallel(this.plan.meetings, 4, async (index) => {
      const meeting = await deployment.api.newMeeting();
      await audience.attend(meeting, index);
      return meeting;
    });
    await audience.attendByInbox(deployment.api, this.meetings);

    const storm = new AbortController();
    setMaxListeners(0, storm.signal);
    const watch = new AbortController();
    const watching = Promise.all([this.watchSaves(watch.signal), this.watchForStalls(watch.signal)]);
    const background = Promise.all([
      audience.misbehave(this.dice.for('endpoints'), storm.signal),
      ...this.meetings.map((_, index) => this.talk(index, storm.signal)),
    ]);
    try {
      await this.strikeAll().finally(() => storm.abort());
      await background;
      await hopeFor(async () => {
        await this.replayDeadLetters();
        return this.caughtUp(Infinity, false);
      });
    } finally {
      watch.abort();
      await watching;
    }

    for (const meeting of this.meetings) await meeting.api('DELETE');
    for (const key of audience.inboxKeys) await deployment.api.api('DELETE', `/api/keys/${key}`);
    await hopeFor(async () => {
      history.leftovers = await deployment.leftovers();
      return history.leftovers.length === 0;
    }, CLEAN_UP_MS);
    history.incidents.push(...deployment.incidents());
    return history;
  }

  /** With silences, because a message that nothing follows is the easiest to leave behind. */
  private async talk(index: number, signal: AbortSignal): Promise<void> {
    const dice = this.dice.for(`talk ${index}`);
    const accepted = this.history.accepted[index];
    const path = `/api/meetings/${this.meetings[index].id}/messages`;
    while (!signal.aborted) {
      const text = `message ${accepted.length} of meeting ${index}`;
      const seq = await this.say(path, text);
      if (seq) accepted.push({ seq, text, at: Date.now() });
      const pauseMs = dice.oneIn(40) ? dice.between(5000, 25_000) : dice.pick([0, 20, 300, 700, 1200]);
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Repeats a send until it is answered, as a careful client does. */
  private async say(path: string, text: string): Promise<number | undefined> {
    for (const deadline = Date.now() + 3 * PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
      const answer = await this.deployment.api.request('POST', path, { text, idempotencyKey: text }).catch(() => {});
      if (answer?.status === 200) return answer.body.seq;
      if (answer?.text.includes('out of memory')) this.deployment.refusedAsFull++;
      if (answer && answer.status !== 503) this.history.incidents.push(`a send got ${answer.status} ${answer.text}`);
    }
    this.history.incidents.push(`"${text}" was never accepted`);
    return undefined;
  }

  private async watchSaves(signal: AbortSignal): Promise<void> {
    const { client } = this.deployment.redis;
    while (!signal.aborted) {
      // It fails while Redis is away.
      await Promise.allSettled(this.meetings.map((meeting) => this.audience.noteSaves(client, meeting)));
      await sleep(200);
    }
  }

  /** The endpoints live in this process, so when a busy machine stalls it, that is a fault like any other. */
  private async watchForStalls(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const from = Date.now();
      await sleep(100);
      if (Date.now() - from > STALL_MS) this.history.blows.push({ from, until: Date.now(), rewinds: 1 });
    }
  }

  private async strikeAll(): Promise<void> {
    const { plan, history } = this;
    const dice = this.dice.for('faults');
    const rounds = roundsOf(dice, plan.only);
    const delivered = (): number => this.audience.members.reduce((sum, { taken }) => sum + taken.size, 0);
    for (let struck = 0; struck < plan.faults || delivered() < plan.deliveries; ) {
      await sleep(BETWEEN_ROUNDS_MS + dice.between(0, 500));
      const faults = rounds.next().value;
      const round = await this.strike(faults, dice.for(String(struck)));
      history.rounds.push(round);
      plan.onRound?.(round);
      struck += faults.length;
    }
    // Talk goes on with no fault, when nothing may be repeated.
    await sleep(AFTERMATH_MS + 2000);
  }

  private async strike(faults: Fault[], dice: Dice): Promise<Round> {
    const { deployment } = this;
    // The busier worker, or a run would mostly strike one that has just lost all its meetings.
    const [first, second] = await Promise.all(deployment.workers.map((worker) => worker.meetingsHeld()));
    const worker = deployment.workers[second > first ? 1 : 0];
    const targetFor = ({ name }: Fault) => ({ deployment, worker, dice: dice.for(name) });
    const struckAt = Date.now();
    let clockAt = struckAt;
    await Promise.all(
      faults.map(async (fault, index) => {
        await sleep(index * dice.between(0, 500));
        const { rewinds, instant } = fault;
        const from = Date.now();
        await fault.strike(targetFor(fault));
        if (rewinds > 0) this.history.blows.push({ from, until: instant ? from : Date.now(), rewinds });
        if (fault.stopsEverything) clockAt = Date.now();
      }),
    );
    const healedAt = Date.now();
    await hopeFor(() => this.caughtUp(healedAt, true));
    const caughtUpAt = Date.now();
    for (const fault of faults) await fault.lift?.(targetFor(fault));
    return {
      faults: faults.map(({ name }) => name),
      struckAt,
      clockAt,
      healedAt,
      caughtUpAt,
    };
  }

  private caughtUp(through: number, steadyOnly: boolean): boolean {
    return this.audience.members.every(
      ({ steady, meeting, taken }) =>
        (steadyOnly && !steady) ||
        this.history.accepted[meeting].every(({ at, seq }) => at > through || taken.has(seq)),
    );
  }

  /** As the manager would. Only where there are some, since a replay also wakes a lane that Earshot had forgotten. */
  private async replayDeadLetters(): Promise<void> {
    const { api: earshot } = this.deployment;
    const owners = [
      ...this.meetings.map(({ id }) => `meetings/${id}`),
      ...this.audience.inboxKeys.map((id) => `keys/${id}`),
    ];
    for (const path of owners.map((owner) => `/api/${owner}/subscriptions`)) {
      for (const { id, deadLetters } of (await earshot.api('GET', path)).subscriptions) {
        if (deadLetters.length > 0) await earshot.api('POST', `${path}/${id}/replay`);
      }
    }
  }
}

export async function runChaos(plan: Plan): Promise<History> {
  const audience = await Audience.start();
  const deployment = new Deployment();
  try {
    await deployment.start(audience.origins, plan.without);
    const playing = new Run(plan, deployment, audience).play();
    return await Promise.race([playing, plan.interrupted ?? playing]);
  } finally {
    await audience.stop();
    await deployment.stop();
  }
}
