import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { withoutAccentPiles } from '../markdown/markdown.tsx';
import { anyOf } from '../markdown/patterns.ts';
import { meetingApi, read } from '../state/api.ts';
import { messagePath } from '../state/route.ts';
import { counted } from '../state/wording.ts';
import type { SearchPage, TranscriptLine } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Form } from '../ui/form.tsx';
import { Link } from '../ui/link.tsx';
import { momentOf } from '../ui/time.tsx';
import { SpeakerName } from './speaker-name.tsx';

const EXCERPT = { before: 80, chars: 280 };

/** The text around the first match, with the matches marked. */
function excerptOf(text: string, terms: string[]): ComponentChildren {
  const matches = new RegExp(`(${anyOf(terms)})`, 'iu');
  const start = Math.max(0, text.search(matches) - EXCERPT.before);
  const end = start + EXCERPT.chars;
  const excerpt = `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
  return excerpt.split(matches).map((part, index) => (index % 2 ? <mark>{part}</mark> : part));
}

function Result({ meetingId, message, terms }: { meetingId: string; message: TranscriptLine; terms: string[] }): VNode {
  return (
    <li>
      <Link to={messagePath(meetingId, message.seq)} class="result">
        <header>
          <SpeakerName message={message} />
          <small>
            {momentOf(message.at)} · #{message.seq}
          </small>
        </header>
        <p dir="auto">{excerptOf(withoutAccentPiles(message.text), terms)}</p>
      </Link>
    </li>
  );
}

function summaryOf({ messages: { length }, hasMore }: SearchPage): string {
  if (length === 0) return 'No message has all of these words.';
  return hasMore ? `The newest ${counted(length, 'message')}` : counted(length, 'message');
}

/** Stays mounted while it is not `shown`, so that the results are still there after a look at one. */
export function Search({ meetingId, shown }: { meetingId: string; shown: boolean }): VNode {
  const box = useRef<HTMLInputElement>(null);
  const [found, setFound] = useState<SearchPage & { query: string }>();
  useEffect(() => {
    if (shown) box.current?.focus({ preventScroll: true });
  }, [shown]);

  const find = (query: string, before = ''): Promise<SearchPage> =>
    read(meetingApi(meetingId, `/search?${new URLSearchParams({ q: query, before })}`));
  const search = async (fields: FormData): Promise<void> => {
    const query = String(fields.get('query'));
    setFound({ ...(await find(query)), query });
  };
  const findOlder = async (): Promise<void> => {
    if (!found) return;
    const { messages, hasMore } = await find(found.query, String(found.messages.at(-1)?.seq));
    setFound((now) => (now === found ? { ...found, messages: [...found.messages, ...messages], hasMore } : now));
  };
  return (
    <search class="sheet" hidden={!shown} tabIndex={-1}>
      <div class="stack">
        <Form class="inline-form" submit="Search" onSubmit={search}>
          <label class="field">
            Search this meeting
            <input ref={box} name="query" type="search" required pattern=".*\S.*" placeholder="Words, or a “phrase”" />
          </label>
        </Form>
        <small role="status">{found && summaryOf(found)}</small>
        <ul>
          {found?.messages.map((message) => (
            <Result key={message.id} meetingId={meetingId} message={message} terms={found.terms} />
          ))}
        </ul>
        {found?.hasMore && (
          <Button icon="down" onPress={findOlder}>
            Older results
          </Button>
        )}
      </div>
    </search>
  );
}
