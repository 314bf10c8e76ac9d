import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from './button.tsx';
import { Form } from './form.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal that is open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to whatever opened it. Removing alone does not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <div class="dialog-close">
        <Button look="quiet" icon="close" label="Close dialog" onPress={onClose} />
      </div>
    </dialog>
  );
}

interface ConfirmProps extends DialogProps {
  verb: string;
  onConfirm(fields: FormData): Promise<unknown>;
}

/** Asks before doing what cannot be undone. */
export function Confirm({ verb, onConfirm, title, onClose, children }: ConfirmProps): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit={verb} look="danger" onCancel={onClose} onSubmit={(fields) => onConfirm(fields).then(onClose)}>
        {children}
      </Form>
    </Dialog>
  );
}
