import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { userPrefix } from './proof.ts';
import { Topic } from './topic.ts';

/** Told the key of a value that has changed, in this tab or another. */
export const changed = new Topic<string>();

addEventListener('storage', ({ key }) => key?.startsWith(userPrefix()) && changed.tell(key.slice(userPrefix().length)));

/** A value that outlives a reload. It belongs to the user, or with `sessionStorage` to one tab, until they sign out. */
export class Stored<Value> {
  constructor(
    readonly key: string,
    private readonly initial: Value,
    private readonly storage = localStorage,
  ) {}

  get(): Value {
    return JSON.parse(this.storage.getItem(userPrefix() + this.key) ?? 'null') ?? this.initial;
  }

  set(value: Value): void {
    if (value === this.initial) this.storage.removeItem(userPrefix() + this.key);
    else this.storage.setItem(userPrefix() + this.key, JSON.stringify(value));
    changed.tell(this.key);
  }

  update(change: (value: Value) => Value): void {
    this.set(change(this.get()));
  }

  clear(): void {
    this.set(this.initial);
  }
}

/** Values with a storage key each, so that two tabs that change the list at once can't undo each other. */
export class StoredList<Item> {
  constructor(readonly key: string) {}

  item(id: string): Stored<Item | undefined> {
    return new Stored<Item | undefined>(`${this.key}/${id}`, undefined);
  }

  /** In no order. */
  get(): Item[] {
    const prefix = `${userPrefix()}${this.key}/`;
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix))
      .flatMap((key) => this.item(key.slice(prefix.length)).get() ?? []);
  }
}

/** The stored value, with the component drawn again whenever it changes. */
export function useStored<Value>(stored: { key: string; get(): Value }): Value {
  const [version, setVersion] = useState(0);
  useLayoutEffect(
    () => changed.listen((key) => `${key}/`.startsWith(`${stored.key}/`) && setVersion((last) => last + 1)),
    [stored.key],
  );
  return useMemo(() => stored.get(), [stored.key, version]);
}

/** `crypto.randomUUID` is missing from a page on plain http. */
export const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

interface Draft<Fields> {
  /** `idempotencyKey` is new after each edit, so that sending the same words again repeats nothing. */
  fields: Fields & { idempotencyKey?: string };
  edit(changes: Partial<Fields>): void;
  /** Call once `fields` are stored. What has been typed since stays. */
  sent(): void;
}

/** What has been typed into a form. */
export function useDraft<Fields extends object>(key: string, blank: Fields): Draft<Fields> {
  const stored = new Stored<Draft<Fields>['fields']>(key, blank);
  const fields = useStored(stored);
  return {
    fields,
    edit: (changes) => stored.update((earlier) => ({ ...earlier, ...changes, idempotencyKey: randomKey() })),
    sent: () => stored.get().idempotencyKey === fields.idempotencyKey && stored.clear(),
  };
}
