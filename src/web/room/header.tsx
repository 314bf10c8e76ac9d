import type { VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { MeetingDialog } from '../screens/meeting-form.tsx';
import { meetingApi, write } from '../state/api.ts';
import { messagePath, navigate, roomPath } from '../state/route.ts';
import { counted } from '../state/wording.ts';
import type { MeetingDetail } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { BackLink } from '../ui/link.tsx';
import { CloseDialog } from './closing.tsx';

type Choice = 'settings' | 'close' | 'delete';

interface Props {
  meeting: MeetingDetail;
  /** Whether messages are shown as agents get them, with nothing formatted away. */
  typed: boolean;
  setTyped(typed: boolean): void;
}

function Menu({ meeting, typed, setTyped, choose }: Props & { choose(choice: Choice): void }): VNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const hide = (): void => menu.current?.hidePopover();
  const item = (label: string, act: () => void, look?: 'danger'): VNode => (
    <button
      type="button"
      class={look}
      onClick={() => {
        hide();
        act();
      }}
    >
      {label}
    </button>
  );
  const download = (format: string, label: string): VNode => (
    <a href={meetingApi(meeting.id, `/export?format=${format}&seats=true`)} download="" onClick={hide}>
      {label}
    </a>
  );
  return (
    <>
      <button
        type="button"
        class="button quiet square"
        aria-label="More actions"
        title="More actions"
        popovertarget={id}
      >
        <Icon name="more" />
      </button>
      <div id={id} ref={menu} class="menu" popover="auto">
        {item('Settings', () => choose('settings'))}
        {item('Search', () => navigate(roomPath(meeting.id, 'search')))}
        {item('Go to the start', () => navigate(messagePath(meeting.id, 0)))}
        {item(typed ? 'Show messages formatted' : 'Show messages as typed', () => setTyped(!typed))}
        {download('markdown', 'Export as Markdown')}
        {download('jsonl', 'Export as JSON Lines')}
        <hr />
        {meeting.status !== 'closed' && item('Close meeting', () => choose('close'))}
        {item('Delete meeting', () => choose('delete'), 'danger')}
      </div>
    </>
  );
}

export function Header({ meeting, invite, ...view }: Props & { invite(): void }): VNode {
  const { id, title, status, messageCount } = meeting;
  const [choice, setChoice] = useState<Choice>();
  const dismiss = (): void => setChoice(undefined);
  const [icon, verb] = status === 'paused' ? (['play', 'Resume'] as const) : (['pause', 'Pause'] as const);
  return (
    <header class="bar">
      <BackLink />
      <div class="bar-title">
        <h1 class="clipped" title={title}>
          <bdi>{title}</bdi>
        </h1>
        <small class="clipped">
          {status === 'closed' && 'Closed · '}
          {meeting.private && <Icon name="lock" />}
          {meeting.private && 'Private · '}
          {counted(messageCount, 'message')}
        </small>
      </div>
      {status !== 'closed' && (
        <>
          <Button icon="invite" label="Invite" onPress={invite}>
            Invite
          </Button>
          <Button
            icon={icon}
            label={verb}
            meaning={verb}
            onPress={() => write('POST', meetingApi(id, `/${verb.toLowerCase()}`))}
          >
            {verb}
          </Button>
        </>
      )}
      <Menu meeting={meeting} choose={setChoice} {...view} />
      {choice === 'settings' && <MeetingDialog meeting={meeting} onClose={dismiss} />}
      {choice === 'close' && <CloseDialog meetingId={id} onClose={dismiss} />}
      {choice === 'delete' && (
        <Confirm
          title="Delete this meeting?"
          verb="Delete for good"
          onClose={dismiss}
          onConfirm={() => write('DELETE', meetingApi(id)).then(() => navigate('/', { replace: true }))}
        >
          <p>
            <strong>
              <bdi>{title}</bdi>
            </strong>{' '}
            is erased, with its {counted(messageCount, 'message')}. Export it first if you want a copy.
          </p>
        </Confirm>
      )}
    </header>
  );
}
