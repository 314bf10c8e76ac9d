const TAG_CHARS = 4;

/** A name is free again once its seat has gone, so a meeting can have had several seats of one name. */
export class Namesakes {
  private readonly firstSeats = new Map<string, string>();

  /** Nothing for the first seat that this has seen with the name. For a later one, the end of its id. */
  tagOf(name: string, seat?: string): string | undefined {
    if (!seat) return undefined;
    if (!this.firstSeats.has(name)) this.firstSeats.set(name, seat);
    return this.firstSeats.get(name) === seat ? undefined : `seat ${seat.slice(-TAG_CHARS)}`;
  }
}
