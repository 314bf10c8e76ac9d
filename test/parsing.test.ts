import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { EarshotError } from '../src/base/errors.ts';
import * as ids from '../src/base/ids.ts';
import { parseCursor, toCursor } from '../src/events/wire.ts';
import { resolveAddressing } from '../src/meetings/messages/addressing.ts';
import { guestJoinSchema, taskSchema } from '../src/meetings/schemas.ts';
import { isReserved, nameKeys, oneLine } from '../src/meetings/seats/names.ts';
import { SHARDS, shardOf } from '../src/redis/keys.ts';

fc.configureGlobal({ seed: 4747, numRuns: 500 });

const holds = <Values extends [unknown, ...unknown[]]>(...args: Parameters<typeof fc.property<Values>>) =>
  fc.assert(fc.property<Values>(...args));

const textOf = (units: string | string[], minLength = 0, maxLength = 20) =>
  fc.string({ unit: fc.constantFrom(...units), minLength, maxLength });
const base32 = (length: number) => textOf(ids.ID_ALPHABET, length, length);
const anyText = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: 'grapheme' }),
  textOf([...'aAIl1O0-_.,@ \n\t\u0301\u200b\u202eßİıΣς李😀', '\ud800']),
);
const blank = textOf(' \t\r\n\u00a0', 0, 3);
const meetingId = base32(12).map((body) => `mtg_${body}`);

/** What a parser returns, or undefined when it refuses as it should. */
function unlessRefused<Result>(parse: () => Result) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof EarshotError && error.code === 'invalid_argument')) throw error;
  }
}

describe('a cursor', () => {
  it('gives its position back, to its own meeting only', () => {
    const time = fc.option(fc.integer({ min: 1e12, max: 1e13 }), { nil: undefined });
    holds(meetingId, meetingId, fc.nat(10_000_000), time, blank, (own, other, position, at, space) => {
      const cursor = space + toCursor(own, position, at) + space;
      expect(parseCursor(cursor, own)).toEqual({ position, at });
      if (other !== own) expect(() => parseCursor(cursor, other)).toThrow('not one of these events');
    });
  });

  it('is never misread when it has been damaged', () => {
    const noise = fc.oneof(anyText, textOf('0123456789-+.ex', 1, 25));
    holds(meetingId, fc.nat(99_999), fc.nat(25), fc.nat(3), noise, (id, position, at, cut, inserted) => {
      const whole = toCursor(id, position);
      const damaged = whole.slice(0, at) + inserted + whole.slice(at + cut);
      const read = unlessRefused(() => parseCursor(damaged, id));
      if (read !== undefined)
        expect(damaged.trim().replace(/-0+(?=\d)/, '-')).toBe(toCursor(id, read.position, read.at));
    });
  });
});

describe('a task id', () => {
  it('leads to its seat and meeting, however it is retyped', () => {
    holds(meetingId, blank, (meeting, space) => {
      const seat = ids.newSeatId(meeting);
      const { taskId } = taskSchema.parse({ taskId: space + ids.newTaskId(seat).toUpperCase() + space });
      expect(taskId).toMatch(ids.TASK_ID);
      expect([ids.seatOf(taskId), ids.meetingOf(taskId)]).toEqual([seat, meeting]);
    });
  });

  it('passes only when it leads to a well-formed seat, meeting and shard', () => {
    const noise = fc.oneof(anyText, textOf('a2{}:*_\n0', 0, 2));
    holds(base32(32), fc.nat(37), fc.nat(2), noise, (body, at, cut, inserted) => {
      const whole = `task_${body}`;
      const taskId = whole.slice(0, at) + inserted + whole.slice(at + cut);
      if (!ids.TASK_ID.test(taskId)) return;
      expect(taskId).toMatch(/^task_[a-z2-7]{32}$/);
      expect(ids.seatOf(taskId)).toMatch(ids.SEAT_ID);
      expect(SHARDS).toContain(shardOf(ids.meetingOf(taskId)));
    });
  });
});

describe('a link', () => {
  const origin = fc.oneof(
    fc.webAuthority({ withPort: true, withIPv6: true }).map((authority) => `https://${authority}`),
    base32(26).map((label) => `https://${label}.example`),
  );
  const pasting = fc.constantFrom<(link: string) => string>(
    (link) => link,
    (link) => `<${link}>`,
    (link) => `Join us (${link}).`,
    (link) => `[the meeting](${link})`,
    (link) => `“${link}”, she said`,
    (link) => `**${link}**\r\n`,
    (link) => `_${link}_`,
    (link) => `${link}/join?utm_source=chat#top`,
    (link) => link.toUpperCase(),
    (link) => link.replace('https://', ''),
    (link) => link.split('/').at(-1)!,
    (link) => `https://safe.example/?url=${encodeURIComponent(link)}&data=1`,
    (link) => `https://safe.example/?url=${encodeURIComponent(`${link}/`)}`,
    (link) => JSON.stringify({ link }),
  );

  it('gives its code however it was pasted', () => {
    holds(origin, base32(26), pasting, (base, code, paste) => {
      expect(ids.linkCodeIn(paste(`${base}/m/${code}`))).toBe(code);
    });
  });

  it('gives none when its code is cut short or runs on', () => {
    holds(textOf(ids.ID_ALPHABET, 0, 60), pasting, (code, paste) => {
      if (code.length !== 26) expect(ids.linkCodeIn(paste(`https://earshot.example/m/${code}`))).toBeUndefined();
    });
  });
});

const word = textOf('abcdefghkmnprstuvwxyzéñжд李', 1, 8);
const plainName = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(' '));
const same = (one: string, other: string) => nameKeys(one).some((key) => nameKeys(other).includes(key));

describe('a name', () => {
  const LOOK_ALIKES: Record<string, string> = { a: 'аαａ', e: 'еｅ', o: 'оο0', l: '1Iｌ', p: 'р', c: 'с', m: 'ｍ' };
  const disguises = fc.infiniteStream(fc.tuple(fc.nat(5), fc.constantFrom('', '', '\u200b', '\u0301', '.', ' ')));
  const disguise = (name: string, choices: Iterator<[number, string]>) =>
    name.replace(/./g, (letter) => {
      const [choice, filler] = choices.next().value;
      return (LOOK_ALIKES[letter]?.[choice] ?? letter) + filler;
    });

  it('is one visible line when it is taken, and is taken again as it is shown', () => {
    holds(anyText, (typed) => {
      const name = guestJoinSchema.safeParse({ name: typed }).data?.name;
      if (name === undefined) return;
      expect(name).not.toMatch(/^[@ ]| $| {2}|[^\S ]|(?![\u200c\u200d])\p{C}/u);
      expect(oneLine(name)).toBe(name);
      expect(guestJoinSchema.parse({ name }).name).toBe(name);
    });
  });

  it('is the same in any letter case or Unicode form', () => {
    const name = fc.oneof(plainName, textOf('iIlLoOüαβгдßςσ', 1));
    holds(name, (typed) => {
      for (const other of [typed.toUpperCase(), typed.toLowerCase(), typed.normalize('NFD')]) {
        expect(same(typed, other), other).toBe(true);
      }
    });
  });

  it('cannot pass for a reserved one', () => {
    holds(fc.constantFrom('manager', 'room', 'all'), disguises, (name, choices) => {
      expect(guestJoinSchema.safeParse({ name: disguise(name, choices) }).error?.message).toContain('reserved');
    });
  });

  it('differs from one with other letters', () => {
    const letters = textOf('abefghkpstuxyz李王', 1);
    holds(letters, letters, (one, other) => {
      expect(same(one, other)).toBe(one === other);
    });
  });
});

describe('addressing', () => {
  const rosterOf = (name: fc.Arbitrary<string>) =>
    fc
      .uniqueArray(
        name.filter((each) => !isReserved(each)),
        { minLength: 1, maxLength: 8, comparator: same },
      )
      .map((names) => names.map((name, index) => ({ name, seat: `seat${index}` })));
  const anyName = anyText.map((name) => guestJoinSchema.safeParse({ name }).data?.name ?? 'Ada');

  it('reaches any name through `to`', () => {
    holds(rosterOf(anyName), (roster) => {
      const names = roster.map(({ name }) => name);
      const addressed = roster.map(({ seat }) => seat);
      const { to, unknown } = resolveAddressing(roster, names, '');
      expect({ names: to.map(({ name }) => name), seats: to.map(({ id }) => id), unknown }).toEqual({
        names,
        seats: addressed,
        unknown: [],
      });
    });
  });

  it('finds a mention among punctuation, in any letter case', () => {
    const before = fc.constantFrom('', 'Hi ', '(', '**', '_', '"', 'done.\n', 'cc:', '- ', '¿');
    const after = fc.constantFrom(
      '',
      ',',
      ', please',
      ': go',
      '.',
      '?',
      "'s turn",
      '’s',
      ')',
      '**',
      '_',
      '\r\nx',
      '\tx',
    );
    holds(rosterOf(plainName), before, after, fc.boolean(), (roster, opening, closing, shouted) => {
      const { name, seat } = roster[0]!;
      const text = `${opening}@${shouted ? name.toUpperCase() : name}${closing}`;
      expect(resolveAddressing(roster, [], text).to).toMatchObject([{ id: seat }]);
    });
  });

  it('takes no email address, path or longer word for a mention', () => {
    holds(rosterOf(textOf('abcéñжд', 1, 8)), (roster) => {
      const { name } = roster[0]!;
      const text = `me@${name}.example node_modules/@${name} @${name}q @ ${name}`;
      expect(resolveAddressing(roster, [], text).to).toEqual([]);
    });
  });

  it('finds the same people whatever is on the other lines', () => {
    const line = fc.array(fc.oneof(anyText, word, fc.constantFrom('@', ' @', '@all')));
    holds(rosterOf(fc.oneof(word, anyName)), line, line, (roster, ...parts) => {
      const lines = parts.map((part, index) => `${part.join('')} @${roster[index]?.name ?? ''}`);
      const mentioned = (text: string) => resolveAddressing(roster, [], text).to.map(({ name }) => name);
      expect(mentioned(lines.join('\n'))).toEqual([...new Set(lines.flatMap(mentioned))]);
    });
  });
});
