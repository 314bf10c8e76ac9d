import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button } from './button.tsx';

const CONFIRMED_MS = 2000;

/** Text to paste elsewhere, shown in full. `prose` is for a sentence rather than code. */
export function Copyable({ label, text, prose }: { label: string; text: string; prose?: boolean }): VNode {
  const shown = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState<'Copied' | 'Selected'>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), CONFIRMED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // A page on plain http has no clipboard, except on localhost.
      getSelection()?.selectAllChildren(shown.current as Node);
      setOutcome('Selected');
    }
  };
  return (
    <div class={prose ? 'copyable prose' : 'copyable'}>
      <div class="copyable-head">
        <span>{label}</span>
        <span aria-live="polite">
          <Button
            look="quiet"
            icon={outcome ? 'check' : 'copy'}
            label={`${outcome ?? 'Copy'}: ${label}`}
            onPress={copy}
          >
            {outcome ?? 'Copy'}
          </Button>
        </span>
      </div>
      <pre ref={shown}>{text}</pre>
    </div>
  );
}
