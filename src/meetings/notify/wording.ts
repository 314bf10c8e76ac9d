import type { Need } from '../needs/types.ts';
import type { NeedEntry } from './streams.ts';

interface Subject {
  reason: NeedEntry['reason'];
  meeting: string | null;
  url: string;
}

/** Slack and Mattermost show `text`. The rest is for programs. */
interface Notification extends Subject {
  text: string;
  /** The other needs of a burst. */
  also?: Subject[];
}

const MOST_LINES = 10;

const SENTENCES: Record<Need, (title: string) => string> = {
  mention: (title) => `You were mentioned in ${title}`,
  knock: (title) => `Someone is knocking at ${title}`,
  paused: (title) => `The agents have used their message budget in ${title}`,
  question: (title) => `A question waits for your answer in ${title}`,
  empty: (title) => `Every agent has left ${title}`,
  delivery: (title) => `A subscriber can't be reached in ${title}`,
};

/**
 * Slack pings and links by `<…>`, and asks for these three entities. Mattermost also pings by a bare `@channel`, and
 * links by `[…](…)`.
 */
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '@': '＠', '[': '(', ']': ')' };
const inert = (title: string): string => title.replace(/[&<>@[\]]/g, (character) => ESCAPES[character] as string);

/** One notification for a burst of needs, of which there is one at least. */
export function notificationOf(burst: NeedEntry[], publicUrl: string): Notification {
  const distinct = [...new Map(burst.map((need) => [`${need.reason} ${need.meeting}`, need])).values()];
  const urlOf = (meeting?: string): string => (meeting ? `${publicUrl}/meetings/${meeting}` : publicUrl);
  const lines = distinct.slice(0, MOST_LINES).map(({ reason, meeting, title = '' }) => {
    const sentence =
      reason === 'test' ? "This is a test of Earshot's notifications" : SENTENCES[reason](`“${inert(title)}”`);
    return `${sentence}: ${urlOf(meeting)}`;
  });
  if (distinct.length > MOST_LINES) lines.push(`And ${distinct.length - MOST_LINES} more: ${publicUrl}`);
  const [first, ...also] = distinct.map(({ reason, meeting }) => ({
    reason,
    meeting: meeting ?? null,
    url: urlOf(meeting),
  }));
  return { text: lines.join('\n'), ...(first as Subject), ...(also.length > 0 && { also }) };
}
