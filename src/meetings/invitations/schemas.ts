import { z } from 'zod';
import { LIMITS } from '../../base/limits.ts';
import { guestJoinSchema, newMeetingSchema, optional } from '../schemas.ts';

export const invitationSchema = z.strictObject({
  credential: z.string().trim().toLowerCase(),
  name: optional(guestJoinSchema.shape.name),
});

/** In a list, a credential's id may stand alone. */
const listed = z.preprocess((item) => (typeof item === 'string' ? { credential: item } : item), invitationSchema);

export const invitingMeetingSchema = newMeetingSchema.extend({
  invite: optional(z.array(listed).max(LIMITS.invitationsPerRequest)),
});

export type InvitationRequest = z.output<typeof invitationSchema>;
