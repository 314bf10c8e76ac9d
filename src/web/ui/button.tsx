import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toasts } from './toasts.tsx';

interface ButtonProps {
  /** Pressing again does nothing until this settles. If it fails, a toast says why. */
  onPress(): unknown;
  look?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** The name for a screen reader, where the visible words are too few or may be hidden. */
  label?: string;
  children?: ComponentChildren;
}

export function Button({ onPress, look, icon, label, children }: ButtonProps): VNode {
  const [busy, setBusy] = useState(false);
  const press = async (): Promise<void> => {
    if (busy) return;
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
      aria-disabled={busy}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}
