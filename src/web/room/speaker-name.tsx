import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { TranscriptLine } from '../types.ts';
import { Cast } from '../ui/avatar.tsx';

const ROLES = { manager: 'Manager', room: 'Room' };
const TAG_CHARS = 4;

/** Where a meeting has had several seats of one name, the end of the seat's id, as an export shows it. */
export function SeatTag({ name, seat }: { name: string; seat?: string }): VNode | null {
  const hasNamesake = useContext(Cast).some((other) => other.name === name && other.id !== seat);
  if (!seat || !hasNamesake) return null;
  return (
    <span class="badge" title="Another seat has had this name too">
      seat {seat.slice(-TAG_CHARS)}
    </span>
  );
}

export function SpeakerName({ message: { role, from, seat } }: { message: TranscriptLine }): VNode {
  return (
    <>
      <bdi class="speaker clipped">{role === 'agent' || role === 'integration' ? from : ROLES[role]}</bdi>
      <SeatTag name={from} seat={seat} />
    </>
  );
}
