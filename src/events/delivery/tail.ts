import type { Entry } from '../log/entries.ts';
import type { Logs } from '../log/logs.ts';
import { Refused } from '../refusals.ts';

const RECENT_CHARS = 1024 * 1024;
const SHARED_PAGES = 8;

export function entryIn(entries: Entry[] | undefined, seq: number): Entry | undefined {
  const first = entries?.[0];
  return first && seq >= first.seq ? entries[seq - first.seq] : undefined;
}

/** The part of a log that its lanes are working through, shared so that each entry is read and parsed once. */
export class Tail {
  /** What hints carried, so a lane that keeps up never reads Redis. */
  private recent: Entry[] = [];
  private recentChars = 0;
  private pages: { after: number; reading: Promise<Entry[]>; entries?: Entry[] }[] = [];

  constructor(
    private readonly logs: Logs,
    private readonly streamId: string,
  ) {}

  add(entry: Entry): void {
    if (this.recent.at(-1)?.seq !== entry.seq - 1) {
      this.recent = [];
      this.recentChars = 0;
    }
    this.recent.push(entry);
    this.recentChars += entry.size;
    if (this.recentChars <= RECENT_CHARS) return;
    for (const dropped of this.recent.splice(0, this.recent.length >> 2)) this.recentChars -= dropped.size;
  }

  recentAt(seq: number): Entry | undefined {
    return entryIn(this.recent, seq);
  }

  /** Entries that include `seq`. */
  pageWith(seq: number): Promise<Entry[]> {
    const shared = this.pages.find(({ after, entries }) => (entries ? entryIn(entries, seq) : after === seq - 1));
    if (shared) return shared.reading;
    const page: Tail['pages'][number] = {
      after: seq - 1,
      reading: this.logs.read(this.streamId, seq - 1).then(({ entries }) => {
        if (entries.length === 0) throw new Refused('beyond_log');
        page.entries = entries;
        return entries;
      }),
    };
    page.reading.catch(() => {
      page.entries = [];
    });
    this.pages = [page, ...this.pages].slice(0, SHARED_PAGES);
    return page.reading;
  }

  clear(): void {
    this.recent = [];
    this.recentChars = 0;
    this.pages = [];
  }
}
