import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const NEAR_END_PX = 40;

interface Scroll {
  viewport: RefObject<HTMLDivElement | null>;
  /** Whether the reader has scrolled up from the end. */
  away: boolean;
  isAtEnd(): boolean;
  onScroll(): void;
  toEnd(): void;
}

/** Keeps a reader who is at the end there, and one who is not on the same message, as the transcript grows. */
export function useScroll(): Scroll {
  const viewport = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(false);
  const place = useRef<{ atEnd: boolean; top: number; anchor?: HTMLElement | null; anchorTop: number }>({
    atEnd: true,
    top: 0,
    anchorTop: 0,
  }).current;

  const keepPlace = (): void => {
    const element = viewport.current;
    if (!element) return;
    if (place.atEnd) element.scrollTop = element.scrollHeight;
    else if (place.anchor?.isConnected && place.anchor.offsetTop !== place.anchorTop)
      element.scrollTop += place.anchor.offsetTop - place.anchorTop;
    place.top = element.scrollTop;
    // The second message, since the first loses its heading when earlier ones arrive.
    place.anchor = element.querySelectorAll('article')[1];
    place.anchorTop = place.anchor?.offsetTop ?? 0;
  };

  useLayoutEffect(keepPlace);
  useLayoutEffect(() => {
    const element = viewport.current as HTMLElement;
    const observer = new ResizeObserver(keepPlace);
    observer.observe(element);
    observer.observe(element.firstElementChild as Element);
    return () => observer.disconnect();
  }, []);

  const setAtEnd = (atEnd: boolean): void => {
    place.atEnd = atEnd;
    setAway(!atEnd);
  };
  return {
    viewport,
    away,
    isAtEnd: () => place.atEnd,
    onScroll: () => {
      const { scrollTop, scrollHeight, clientHeight } = viewport.current as HTMLElement;
      const nearEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      // Only the reader's own move leaves the end: a banner that shrinks the viewport does not.
      if (scrollTop < place.top) setAtEnd(scrollHeight - scrollTop - clientHeight < 2);
      else if (nearEnd && scrollTop > place.top) setAtEnd(true);
      place.top = scrollTop;
    },
    toEnd: () => {
      setAtEnd(true);
      keepPlace();
    },
  };
}
