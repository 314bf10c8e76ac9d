import type { View } from '../types.ts';

// An ended task always gives the same view. Its messages stay in the log. A large roster or agenda is the same for many
// tasks, so it is stored once as a shared part, and the task keeps only who was listening.

/** Up to this size, sharing would save less than it costs. */
const SMALL_ANSWER_CHARS = 1000;

interface StoredAnswer {
  answer: string;
  sharedPart?: string;
}

export function toStoredAnswer(view: View): StoredAnswer {
  const answer = JSON.stringify({ ...view, messages: [] });
  if (answer.length <= SMALL_ANSWER_CHARS) return { answer };
  const { participants, agenda } = view;
  const flags = participants?.map(({ listening }) => Number(listening)).join('');
  return {
    // The fields keep their places, so that the view's text is the same each time.
    answer: JSON.stringify({ ...view, messages: [], participants: flags, agenda: agenda && '' }),
    sharedPart: JSON.stringify({ names: participants?.map(({ name }) => name), agenda }),
  };
}

/** The view, less its messages. */
export function fromStoredAnswer({ answer, sharedPart }: StoredAnswer): View {
  const view = JSON.parse(answer);
  if (!sharedPart) return view;
  const { names, agenda }: { names?: string[]; agenda?: string } = JSON.parse(sharedPart);
  const participants = names?.map((name, index) => ({ name, listening: view.participants[index] === '1' }));
  return { ...view, participants, agenda };
}
