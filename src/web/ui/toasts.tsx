import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Topic } from '../state/topic.ts';

const SHOWN_MS = 7000;

export const toasts = new Topic<{ text: string; failed?: boolean }>();

export function Toasts(): VNode {
  const [toast, setToast] = useState<{ text: string; failed?: boolean }>();
  useEffect(() => toasts.listen(setToast), []);
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div class="toasts" role="status">
      {toast && <p class={toast.failed ? 'toast failed' : 'toast'}>{toast.text}</p>}
    </div>
  );
}
