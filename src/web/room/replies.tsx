import type { VNode } from 'preact';
import { withoutAccentPiles } from '../markdown/markdown.tsx';
import { mannerOf } from '../state/outbox.ts';
import { messagePath } from '../state/route.ts';
import { Topic } from '../state/topic.ts';
import type { Message } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Link } from '../ui/link.tsx';

const QUOTED_CHARS = 120;

export const replyStarted = new Topic();

export function ReplyButton({ meetingId, message: { seq, from } }: { meetingId: string; message: Message }): VNode {
  const start = (): void => {
    mannerOf(meetingId).update((manner) => ({ ...manner, replyTo: { seq, from } }));
    replyStarted.tell();
  };
  return (
    <div class="reply">
      <Button look="quiet" icon="reply" label={`Reply to #${seq}`} onPress={start} />
    </div>
  );
}

/** Leads to the message that a reply answers. `original` is that message, if it is loaded. */
export function Quote({ meetingId, seq, original }: { meetingId: string; seq: number; original?: Message }): VNode {
  return (
    <Link to={messagePath(meetingId, seq)} class="quote clipped">
      <Icon name="reply" />{' '}
      {original ? (
        <>
          <bdi>{original.from}</bdi>: <bdi>{withoutAccentPiles(original.text.slice(0, QUOTED_CHARS))}</bdi>
        </>
      ) : (
        `In reply to #${seq}`
      )}
    </Link>
  );
}
