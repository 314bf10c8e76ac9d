import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { asSentence } from '../state/wording.ts';

interface FormProps {
  /** If this fails, the form says why and keeps what was typed. */
  onSubmit(fields: FormData, form: HTMLFormElement): Promise<unknown>;
  submit: string;
  look?: 'primary' | 'danger' | 'plain';
  onCancel?(): void;
  class?: string;
  children: ComponentChildren;
}

export function Problem({ text }: { text?: string }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      {asSentence(text)}
    </p>
  );
}

export function Form({ onSubmit, submit, look = 'primary', onCancel, children, ...form }: FormProps): VNode {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const send = async (element: HTMLFormElement): Promise<void> => {
    setBusy(true);
    setProblem(undefined);
    await onSubmit(new FormData(element), element).catch((error: Error) => setProblem(error.message));
    setBusy(false);
  };
  return (
    <form
      class={form.class ?? 'stack'}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void send(event.currentTarget);
      }}
    >
      {children}
      <Problem text={problem} />
      <div class="form-actions">
        {onCancel && (
          <button type="button" class="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button type="submit" class={`button ${look}`} aria-disabled={busy}>
          {submit}
        </button>
      </div>
    </form>
  );
}

interface CheckProps {
  name: string;
  label: string;
  hint?: string;
  disabled?: boolean;
  on?: boolean;
  /** With this the box always shows `on`. Without it, `on` is only how it starts. */
  onChange?(on: boolean): void;
}

export function Check({ onChange, ...props }: CheckProps): VNode {
  return (
    <label class="check">
      <input
        type="checkbox"
        name={props.name}
        disabled={props.disabled}
        {...(onChange ? { checked: props.on } : { defaultChecked: props.on })}
        onChange={({ currentTarget }) => onChange?.(currentTarget.checked)}
      />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}

interface TextBoxProps {
  label: string;
  value: string;
  onInput(value: string): void;
  rows?: number;
  placeholder?: string;
  required?: boolean;
}

export function TextBox({ label, onInput, rows = 4, ...box }: TextBoxProps): VNode {
  return (
    <label class="field">
      {label}
      <textarea {...box} rows={rows} dir="auto" onInput={({ currentTarget }) => onInput(currentTarget.value)} />
    </label>
  );
}

interface ChoicesProps {
  label: string;
  choices: string[];
  chosen: string;
  onChoose(choice: string): void;
}

export function Choices({ label, choices, chosen, onChoose }: ChoicesProps): VNode {
  return (
    <div class="choices" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice}>
          <input type="radio" name={label} checked={choice === chosen} onChange={() => onChoose(choice)} />
          {choice}
        </label>
      ))}
    </div>
  );
}
