/** With a finger for a pointer the keyboard is on the screen: focus raises it, and Enter has no Shift beside it. */
export const isTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

/** A `ref`. */
export function focusOnMount(element: HTMLElement | null): void {
  element?.focus();
}

/** When the control that has the focus is removed, the focus goes to the region that it was in, not to the page's top. */
export function keepFocusNearby(): void {
  let path: EventTarget[] = [];
  document.addEventListener('focusin', (event) => {
    path = event.composedPath();
  });
  new MutationObserver(() => {
    const [control, ...around] = path as HTMLElement[];
    if (!control || control.isConnected || document.activeElement !== document.body) return;
    path = [];
    around.find((region) => region.isConnected && region.matches?.('[tabindex]'))?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
