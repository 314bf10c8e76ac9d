import type { VNode } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { draftOf, type Manner, mannerOf } from '../state/outbox.ts';
import { useStored } from '../state/stored.ts';
import type { MeetingDetail } from '../types.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { isTouchScreen } from '../ui/focus.ts';
import { Icon } from '../ui/icon.tsx';
import { Budget } from './budget.tsx';
import { completionAt } from './mentions.ts';
import { replyStarted } from './replies.tsx';

export function Composer({
  meeting,
  onSend,
}: {
  meeting: MeetingDetail;
  onSend(text: string, manner: Manner): void;
}): VNode {
  const draft = draftOf(meeting.id);
  const text = useStored(draft);
  const setText = (typed: string): void => draft.set(typed);
  const manner = mannerOf(meeting.id);
  const { replyTo, quiet } = useStored(manner);
  const dropReply = (): void => manner.set({ quiet });
  const send = (): void => {
    if (!draft.get().trim()) return;
    onSend(draft.get(), manner.get());
    draft.clear();
    manner.clear();
  };
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  /** Unset while no names are to be offered. */
  const [caret, setCaret] = useState<number>();
  const [highlighted, setHighlighted] = useState(0);
  useEffect(() => {
    if (!isTouchScreen() && !document.querySelector('.tabs :focus-visible')) box.current?.focus();
  }, []);
  useEffect(() => replyStarted.listen(() => box.current?.focus()), []);

  const names = [...meeting.seats.filter(({ status }) => status === 'seated').map(({ name }) => name), 'all'];
  const completion = caret === undefined ? undefined : completionAt(text, caret, names);
  const offered = completion?.names ?? [];
  const active = Math.min(highlighted, offered.length - 1);

  const complete = (name: string): void => {
    const element = box.current as HTMLTextAreaElement;
    element.setRangeText(`@${name} `, completion?.start ?? 0, caret ?? 0, 'end');
    setText(element.value);
    setCaret(undefined);
  };
  const actionFor = ({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): (() => void) | undefined => {
    if (completion && !shiftKey) {
      if (key === 'ArrowDown') return () => setHighlighted((active + 1) % offered.length);
      if (key === 'ArrowUp') return () => setHighlighted((active + offered.length - 1) % offered.length);
      if (key === 'Enter' || key === 'Tab') return () => complete(offered[active] as string);
      if (key === 'Escape') return () => setCaret(undefined);
    }
    if (key === 'Escape' && replyTo) return dropReply;
    return key === 'Enter' && (ctrlKey || metaKey || !(shiftKey || isTouchScreen())) ? send : undefined;
  };

  return (
    <div class="composer">
      {replyTo && (
        <div class="replying">
          <Icon name="reply" />
          <small class="clipped">
            Replying to <bdi>{replyTo.from}</bdi>, #{replyTo.seq}
          </small>
          <Button look="quiet" icon="close" label="Don’t reply" onPress={dropReply} />
        </div>
      )}
      <div class="composer-box">
        <div id={listId} class="completions" role="listbox" aria-label="Names" hidden={!completion}>
          {offered.map((name, index) => (
            <div
              key={name}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onMouseDown={(event) => {
                event.preventDefault();
                complete(name);
              }}
            >
              {name === 'all' ? (
                <span class="avatar" aria-hidden="true">
                  @
                </span>
              ) : (
                <Avatar name={name} />
              )}
              <bdi class="clipped">{name}</bdi>
              {name === 'all' && <small>Everyone here</small>}
            </div>
          ))}
        </div>
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          value={text}
          aria-label="Message"
          placeholder="Message, or @ an agent"
          aria-autocomplete="list"
          aria-controls={listId}
          aria-activedescendant={completion && `${listId}-${active}`}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            setCaret(currentTarget.selectionStart);
            setHighlighted(0);
          }}
          onKeyDown={(event) => {
            if (event.isComposing) return;
            if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key)) setCaret(undefined);
            const action = actionFor(event);
            if (action) event.preventDefault();
            action?.();
          }}
          onClick={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
        />
        <button
          type="button"
          class="button primary square"
          aria-label="Send"
          aria-disabled={!text.trim()}
          onClick={() => {
            send();
            box.current?.focus();
          }}
        >
          <Icon name="up" />
        </button>
      </div>
      <div class="composer-foot">
        <label class="quietly" title="Agents get it with their next news, and are not woken for it.">
          <input type="checkbox" checked={quiet ?? false} onChange={() => manner.set({ replyTo, quiet: !quiet })} />
          Quiet
        </label>
        <small class="keys">Enter sends · Shift+Enter adds a line</small>
        <Budget meeting={meeting} />
      </div>
    </div>
  );
}
