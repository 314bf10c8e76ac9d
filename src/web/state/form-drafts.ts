import { Stored, StoredList, useStored } from './stored.ts';

/** Where each form of a meeting keeps what has been typed into it. */
export const DRAFT_KEYS = {
  outcome: (meetingId: string) => `outcome:${meetingId}`,
  /** A list, with an item for each assignment. */
  answers: (meetingId: string) => `answers:${meetingId}`,
  assignment: (meetingId: string) => `assigning:${meetingId}`,
  notes: (meetingId: string) => `notes:${meetingId}`,
  settings: (meetingId: string) => `settings:${meetingId}`,
};

type Words = Partial<Record<'title' | 'text' | 'agenda', string>>;

/** The texts that were typed into a meeting's forms, and neither saved nor cancelled. */
export function useFormDrafts(meetingId: string): string[] {
  const outcome = useStored(new Stored(DRAFT_KEYS.outcome(meetingId), ''));
  const answers = useStored(new StoredList<Words>(DRAFT_KEYS.answers(meetingId)));
  const assignment = useStored(new Stored<Words>(DRAFT_KEYS.assignment(meetingId), {}));
  const notes = useStored(new Stored<Words>(DRAFT_KEYS.notes(meetingId), {}));
  const settings = useStored(new Stored<Words>(DRAFT_KEYS.settings(meetingId), {}));
  return [outcome, ...answers.map(({ text }) => text), assignment.title, assignment.text, notes.text, settings.agenda]
    .map((text = '') => text.trim())
    .filter(Boolean);
}
