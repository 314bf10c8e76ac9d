import { createHash } from 'node:crypto';

/** Seeded choices. Each part of a run has its own, so that timing cannot change what another part draws. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  for(part: string): Dice {
    return new Dice(`${this.seed}/${part}`);
  }

  between(least: number, most: number): number {
    const fraction =
      createHash('sha256')
        .update(`${this.seed}#${this.throws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32;
    return least + Math.floor(fraction * (most - least + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  /** Every item once in a shuffled order, and again without end. */
  *deal<Item>(items: readonly Item[]): Generator<Item, never> {
    for (;;) {
      const deck = [...items];
      while (deck.length > 0) yield deck.splice(this.between(0, deck.length - 1), 1)[0];
    }
  }
}
