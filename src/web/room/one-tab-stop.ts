import { useEffect } from 'preact/hooks';
import type { ScrollKeeper } from './scroll-keeper.ts';

/** A table that scrolls sideways is a stop too. */
const CONTROLS = ':is(.message:not(.outgoing), .more-messages) :is(a, button, .table)';

/** Makes the transcript one stop for Tab, whatever its length. Enter steps into its messages, and Escape steps out. */
export function useOneTabStop(keeper: ScrollKeeper): void {
  useEffect(() => {
    const log = keeper.viewport as HTMLElement;
    const onKeyDown = (event: KeyboardEvent): void => {
      const inside = log.contains(event.target as Node) && (event.target as Element).matches(CONTROLS);
      const controls = (): HTMLElement[] => [...log.querySelectorAll<HTMLElement>(CONTROLS)];
      if (event.key === 'Tab') for (const control of controls()) control.tabIndex = inside ? 0 : -1;
      if (event.key === 'Escape' && inside) log.focus();
      if (event.key === 'Enter' && event.target === log) {
        event.preventDefault();
        const { top } = log.getBoundingClientRect();
        controls()
          .find((control) => control.matches('a, button') && control.getBoundingClientRect().top >= top)
          ?.focus();
      }
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);
}
