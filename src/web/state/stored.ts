import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Topic } from './topic.ts';

const changed = new Topic<string>();

/** A value that outlives a reload and a look at another screen. It belongs to one tab, and signing out clears it. */
export class Stored<Value> {
  constructor(
    readonly key: string,
    private readonly initial: Value,
  ) {}

  get(): Value {
    return JSON.parse(sessionStorage.getItem(this.key) ?? 'null') ?? this.initial;
  }

  set(value: Value): void {
    sessionStorage.setItem(this.key, JSON.stringify(value));
    changed.tell(this.key);
  }

  update(change: (value: Value) => Value): void {
    this.set(change(this.get()));
  }

  clear(): void {
    sessionStorage.removeItem(this.key);
    changed.tell(this.key);
  }
}

/** The stored value, with the component drawn again whenever it changes. */
export function useStored<Value>(stored: Stored<Value>): Value {
  const [version, setVersion] = useState(0);
  useLayoutEffect(() => changed.listen((key) => key === stored.key && setVersion((last) => last + 1)), [stored.key]);
  return useMemo(() => stored.get(), [stored.key, version]);
}

/** `crypto.randomUUID` is missing from a page on plain http. */
export const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
