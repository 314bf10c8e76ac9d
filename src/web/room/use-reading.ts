import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RoomRoute } from '../state/route.ts';
import { Stored } from '../state/stored.ts';
import { type Place, ScrollKeeper } from './scroll-keeper.ts';
import { type Opening, useMessages } from './use-messages.ts';

/** Leaves room for the message's heading, and for a line of the one before. */
const OPENED_AT_PX = 80;

interface Reading extends ReturnType<typeof useMessages> {
  keeper: ScrollKeeper;
  /** Whether the reader is somewhere before the end. */
  away: boolean;
  /** Goes to the first message from `seq` on, or without one to the end. */
  goTo(seq?: number): void;
}

const placeAt = (seq?: number): Place | undefined => (seq === undefined ? undefined : { seq, offset: OPENED_AT_PX });

/** Which messages are loaded, and where the reader is: at the address's message, their last place or the first unread. */
export function useReading({ id, seq, visit }: RoomRoute, firstUnread?: number): Reading {
  const lastPlace = new Stored<Place | undefined>(`place:${id}`, undefined, sessionStorage);
  const [opening, setOpening] = useState<Opening & Partial<Place>>(
    () => placeAt(seq) ?? lastPlace.get() ?? placeAt(firstUnread) ?? {},
  );
  const [away, setAway] = useState(false);
  const [keeper] = useState(
    () =>
      new ScrollKeeper((place) => {
        setAway(place !== undefined);
        if (place) lastPlace.set(place);
        else lastPlace.clear();
      }),
  );
  const messages = useMessages(id, opening, keeper.isAtEnd);
  const { stretch, opened } = messages;
  // The scroll event comes once a frame, which may be after this render has changed the layout.
  keeper.onScroll();
  keeper.hasLater = stretch?.hasLater ?? false;

  const goTo = (target?: number): void => {
    const isLoaded = target === undefined && stretch && !stretch.hasLater && opened?.seq === opening.seq;
    if (isLoaded) keeper.goTo(undefined);
    else setOpening(placeAt(target) ?? {});
  };

  // Coming back to an address keeps the reader's place. Following a link to it again does not.
  const lastVisit = useRef(visit);
  useLayoutEffect(() => {
    if (seq === undefined || visit === lastVisit.current) return;
    lastVisit.current = visit;
    goTo(seq);
  }, [seq, visit]);

  useLayoutEffect(() => {
    if (opened) keeper.goTo(opened.seq === undefined ? undefined : (opened as Place));
  }, [opened]);
  useLayoutEffect(keeper.restore);
  useLayoutEffect(() => {
    const viewport = keeper.viewport as HTMLElement;
    const observer = new ResizeObserver(keeper.restore);
    observer.observe(viewport);
    observer.observe(viewport.firstElementChild as Element);
    return () => observer.disconnect();
  }, []);

  return { ...messages, keeper, away, goTo };
}
