/** With a finger for a pointer the keyboard is on the screen: focus raises it, and Enter has no Shift beside it. */
export const isTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

/** A `ref`. */
export function focusOnMount(element: HTMLElement | null): void {
  element?.focus();
}

/** For when the control that had the focus is gone. */
export function focusMain(): void {
  document.getElementById('main')?.focus();
}
