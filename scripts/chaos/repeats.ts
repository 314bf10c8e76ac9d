// Which repeats a fault explains. It goes only by what the observer saw, never by what Earshot says of itself.
import type { Arrival, Blow } from './history.ts';

/** Cursors are saved twice a second. This allows for a busy machine. */
export const UNSAVED_MS = 3000;
/** How long a process may take to notice that a fault is over, and what it has cost. */
export const AFTERMATH_MS = 1500;

/** Whether the blow can have lost the acknowledgement of this arrival. Outside all blows, the run is quiet. */
export const exposes = ({ from, until }: Blow, taken: Arrival): boolean =>
  taken.endedAt >= from - UNSAVED_MS && taken.at <= until + AFTERMATH_MS;

/**
 * One subscriber's repeats. A sender that has lost acknowledgements rewinds: it goes back to its saved cursor, and sends
 * once more what was taken before then. Each blow explains only so many rewinds, and only of what it exposed.
 */
export class Repeats {
  private readonly rewinds = new Map<Blow, number[]>();

  constructor(
    private readonly blows: Blow[],
    private readonly arrivals: Arrival[],
  ) {}

  /** Whether a blow explains the repeat of an event, which was last taken as `taken`. */
  explain(taken: Arrival, repeat: Arrival): boolean {
    const suspects = this.blows.filter((blow) => blow.from <= repeat.at && exposes(blow, taken));
    const rewindsOf = (blow: Blow): number[] => this.rewinds.get(blow) ?? [];
    const takenIndex = this.arrivals.lastIndexOf(taken);
    if (suspects.some((blow) => rewindsOf(blow).some((start) => start > takenIndex))) return true;
    const blow = suspects.find((suspect) => rewindsOf(suspect).length < suspect.rewinds);
    if (blow) this.rewinds.set(blow, [...rewindsOf(blow), this.arrivals.lastIndexOf(repeat)]);
    return blow !== undefined;
  }
}
