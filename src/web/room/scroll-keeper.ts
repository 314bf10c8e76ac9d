const NEAR_END_PX = 40;

/** A message, and how far below the top of the transcript its text starts. */
export interface Place {
  seq: number;
  offset: number;
}

/** Keeps a reader who is at the end there, and one who is not on the same message, as the transcript changes. */
export class ScrollKeeper {
  viewport: HTMLElement | null = null;
  /** Whether the meeting goes on below the last message that is drawn. */
  hasLater = false;
  /** Unset while the reader is at the end. */
  private place?: Place;
  /** Where the viewport was last seen to be. Unset while it is hidden. */
  private scrollTop?: number;

  constructor(private readonly onMove: (place?: Place) => void) {}

  /** A `ref`. */
  readonly attach = (viewport: HTMLElement | null): void => {
    this.viewport = viewport;
  };

  readonly isAtEnd = (): boolean => !this.place;

  /** Goes to the first message from `place.seq` on, or with no place to the end. */
  goTo(place?: Place): void {
    this.moveTo(place);
    this.restore();
  }

  /** Keeps the start of a message where it is while it unfolds, and brings it into view when it folds. */
  hold(row: HTMLElement): void {
    const { seq, offset } = this.placeOf(row);
    this.goTo({ seq, offset: offset + row.offsetHeight > 0 ? offset : NEAR_END_PX });
  }

  /** To be called after every change of layout. */
  readonly restore = (): void => {
    const { viewport } = this;
    this.scrollTop = undefined;
    if (!viewport?.clientHeight) return;
    const { place } = this;
    const row = place && this.rows().find((one) => Number(one.dataset.seq) >= place.seq);
    const drift = row ? this.placeOf(row).offset - place.offset : viewport.scrollHeight;
    if (Math.abs(drift) >= 1) viewport.scrollTop += drift;
    this.scrollTop = viewport.scrollTop;
    if (place && this.reachesEnd(2)) this.moveTo(undefined);
  };

  onScroll(): void {
    const { viewport } = this;
    // Only the reader's own move counts: neither `restore` nor a banner that shrinks the viewport leaves the end.
    if (!viewport?.clientHeight || this.scrollTop === undefined || viewport.scrollTop === this.scrollTop) return;
    const downwards = viewport.scrollTop > this.scrollTop;
    this.scrollTop = viewport.scrollTop;
    const row = this.reachesEnd(downwards ? NEAR_END_PX : 2) ? undefined : this.firstInView();
    this.moveTo(row && this.placeOf(row));
  }

  private firstInView(): HTMLElement | undefined {
    const top = this.viewport?.getBoundingClientRect().top ?? 0;
    const rows = this.rows();
    return rows.find((row) => row.getBoundingClientRect().bottom > top) ?? rows.at(-1);
  }

  /** The messages of which some part is on screen. */
  seqsInView(): number[] {
    if (!this.viewport?.clientHeight) return [];
    const { top, bottom } = this.viewport.getBoundingClientRect();
    const isInView = (row: HTMLElement): boolean => {
      const box = row.getBoundingClientRect();
      return box.bottom > top && box.top < bottom;
    };
    return this.rows()
      .filter(isInView)
      .map((row) => Number(row.dataset.seq));
  }

  pixelsBelow(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.viewport as HTMLElement;
    return scrollHeight - scrollTop - clientHeight;
  }

  private reachesEnd(withinPx: number): boolean {
    return !this.hasLater && this.pixelsBelow() < withinPx;
  }

  private moveTo(place?: Place): void {
    this.place = place;
    this.onMove(place);
  }

  private rows(): HTMLElement[] {
    return [...(this.viewport?.querySelectorAll<HTMLElement>('[data-seq]') ?? [])];
  }

  private placeOf(row: HTMLElement): Place {
    const offset = row.getBoundingClientRect().top - (this.viewport as HTMLElement).getBoundingClientRect().top;
    return { seq: Number(row.dataset.seq), offset };
  }
}
