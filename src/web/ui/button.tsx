import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toasts } from './toasts.tsx';

/** Longer than the gap in a double click or a double tap. */
const SETTLE_MS = 500;

interface ButtonProps {
  /** Pressing again does nothing until this settles. If it fails, a toast says why. */
  onPress(): unknown;
  look?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** The name for a screen reader, where the visible words are too few or may be hidden. */
  label?: string;
  /**
   * For a button that may change its effect or its place under the pointer. For a moment after it appears or this
   * changes it takes no press, since that would have been meant for what was there before.
   */
  meaning?: string;
  children?: ComponentChildren;
}

function useSettled(meaning?: string): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    if (meaning === undefined) return;
    setSettled(undefined);
    const timer = setTimeout(setSettled, SETTLE_MS, meaning);
    return () => clearTimeout(timer);
  }, [meaning]);
  return settled === meaning;
}

export function Button({ onPress, look, icon, label, meaning, children }: ButtonProps): VNode {
  const [busy, setBusy] = useState(false);
  const settled = useSettled(meaning);
  const press = async ({ detail: clicks }: MouseEvent): Promise<void> => {
    // The second half of a double click lands on whatever the first half brought there.
    if (busy || !settled || clicks > 1) return;
    setBusy(true);
    try {
      await onPress();
    } catch (error) {
      toasts.tell({ text: (error as Error).message, failed: true });
    }
    setBusy(false);
  };
  return (
    <button
      type="button"
      class={`button ${look ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={children ? undefined : label}
      aria-disabled={busy || !settled}
      data-settling={!busy && !settled}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}
