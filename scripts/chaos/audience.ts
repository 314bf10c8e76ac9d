import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { keys } from '../../src/redis/keys.ts';
import type { Earshot, Meeting } from '../../test/support/earshot.ts';
import { inboxOf } from '../../test/support/inbox.ts';
import { Receiver, type Respond, verifies } from '../../test/support/receiver.ts';
import type { Dice } from './dice.ts';
import type { Arrival, Period, Subscriber } from './history.ts';

type Mood = (response: ServerResponse, seq: number) => Arrival['answer'];

function answerWith(status: number, answer: Arrival['answer']): Mood {
  return (response) => {
    response.writeHead(status).end();
    return answer;
  };
}

function drip(response: ServerResponse, write: () => unknown): void {
  const timer = setInterval(write, 200);
  response.once('close', () => clearInterval(timer));
}

const take = answerWith(200, 'taken');
const refuse = answerWith(500, 'refused');

const BAD_MOODS: Record<string, Mood> = {
  hang: () => 'down',
  unavailable: answerWith(503, 'down'),
  refuse,
  refuseSome: (response, seq) => (seq % 3 === 0 ? refuse : take)(response, seq),
  reset(response) {
    response.destroy();
    return 'down';
  },
  trickleHeaders(response) {
    response.socket?.write('HTTP/1.1 200 OK\r\nx-slow: ');
    drip(response, () => response.socket?.write('z'));
    return 'down';
  },
  trickleBody(response) {
    response.writeHead(200).flushHeaders();
    drip(response, () => response.write('z'));
    return 'taken';
  },
};

const SUBSCRIBERS_PER_MEETING = 5;
const STEADY_PER_MEETING = 3;

interface Member extends Subscriber {
  id: string;
  taken: Set<number>;
}

interface Endpoint {
  name: string;
  mood: Mood;
}

/** The subscribers and their endpoints. Most failing ones share a host with the steady ones. */
export class Audience {
  readonly members: Member[] = [];
  /** The ids of the keys that listen through their inboxes. */
  readonly inboxKeys: string[] = [];
  private readonly ailing: Endpoint[] = [];
  private readonly closures: Period[] = [];

  private constructor(
    private readonly shared: Receiver,
    /** This one stops listening at times. */
    private readonly unreliable: Receiver,
  ) {}

  static async start(): Promise<Audience> {
    return new Audience(await Receiver.start(), await Receiver.start());
  }

  get origins(): string[] {
    return [this.shared.origin, this.unreliable.origin];
  }

  async attend(meeting: Meeting, index: number): Promise<void> {
    for (let place = 0; place < SUBSCRIBERS_PER_MEETING; place++) {
      const steady = place < STEADY_PER_MEETING;
      const name = `meeting ${index} seat ${place}`;
      const receiver = place === STEADY_PER_MEETING && index % 2 === 0 ? this.unreliable : this.shared;
      const member = this.addMember(name, index, steady, receiver === this.unreliable ? this.closures : []);
      const hook = receiver.hook(this.addEndpoint(name, steady, () => member));
      member.id = (await (await meeting.seat(`Listener ${place}`)).subscribe(hook.url)).id;
    }
  }

  /**
   * Two credentials that each hear every meeting through their inbox, of which one has a steady endpoint. Each is judged
   * as a subscriber of every meeting, since order holds only within one.
   */
  async attendByInbox(earshot: Earshot, meetings: Meeting[]): Promise<void> {
    for (const steady of [true, false]) {
      const name = steady ? 'steady inbox' : 'failing inbox';
      const agent = await earshot.newAgent();
      const members = new Map<string, Member>();
      const hook = this.shared.hook(this.addEndpoint(name, steady, (meeting) => members.get(meeting)!));
      for (const [index, { id, link }] of meetings.entries()) {
        members.set(id, this.addMember(`meeting ${index} ${name}`, index, steady, []));
        await agent.join(link, name);
        // After the first seat, so that there are seats from before the inbox and from after it.
        if (index === 0) await inboxOf(agent).subscribe(hook.url);
      }
      this.inboxKeys.push(agent.keyId);
    }
  }

  private addMember(name: string, meeting: number, steady: boolean, closures: Period[]): Member {
    const member: Member = { id: '', name, meeting, steady, arrivals: [], closures, saves: [], taken: new Set() };
    this.members.push(member);
    return member;
  }

  private addEndpoint(name: string, steady: boolean, memberOf: (meeting: string) => Member): Respond {
    const endpoint: Endpoint = { name, mood: take };
    if (!steady) this.ailing.push(endpoint);
    return (delivery, response) => {
      const { at, body, headers, text = '' } = delivery;
      if (body.type) return 200;
      const member = memberOf(body.data.meeting);
      const { seq } = body.data.message;
      const answer = endpoint.mood(response, seq);
      // An inbox's cursor is no place in a meeting, so it claims nothing about one.
      const cursor = body.cursor.startsWith(body.data.meeting) ? Number(body.cursor.split('-').at(-1)) : 0;
      const webhookId = String(headers['webhook-id']);
      const arrival = { at, endedAt: at, seq, text, webhookId, cursor, signed: verifies(delivery), answer };
      member.arrivals.push(arrival);
      response.once('close', () => Object.assign(arrival, { endedAt: Date.now() }));
      if (answer === 'taken') member.taken.add(seq);
      return undefined;
    };
  }

  /** Endpoints fall ill and get well until the signal, and are all well afterwards. */
  async misbehave(dice: Dice, signal: AbortSignal): Promise<void> {
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
    const alternate = async (own: Dice, fail: () => unknown, mend: () => unknown): Promise<void> => {
      while (!signal.aborted) {
        await pause(own.between(1000, 15_000));
        await fail();
        await pause(own.between(500, 8000));
        await mend();
      }
    };
    const { unreliable } = this;
    let closedAt = 0;
    await Promise.all([
      alternate(
        dice.for('host'),
        () => {
          closedAt = Date.now();
          return unreliable.stop();
        },
        async () => {
          await unreliable.listen();
          this.closures.push({ from: closedAt, until: Date.now() });
        },
      ),
      ...this.ailing.map((endpoint) => {
        const own = dice.for(endpoint.name);
        return alternate(
          own,
          () => Object.assign(endpoint, { mood: own.pick(Object.values(BAD_MOODS)) }),
          () => Object.assign(endpoint, { mood: take }),
        );
      }),
    ]);
  }

  /** Notes each subscription's stored progress, if it has changed. */
  async noteSaves(redis: Redis, meeting: Meeting): Promise<void> {
    const [lanes, stored] = await Promise.all([
      redis.hgetall(keys.inStream(meeting.id, 'lanes')),
      redis.hgetall(keys.inStream(meeting.id, 'progress')),
    ]);
    for (const { id, saves } of this.members.filter(({ id }) => id in lanes)) {
      const { cursor, retries = [], deadLetters = [], replaying = [] } = JSON.parse(stored[lanes[id]]);
      const owed = [...retries.map(({ seq }: { seq: number }) => seq), ...deadLetters, ...replaying];
      const last = saves.at(-1);
      if (last?.cursor !== cursor || String(last?.owed) !== String(owed)) saves.push({ at: Date.now(), cursor, owed });
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.shared.stop(), this.unreliable.stop()]);
  }
}
