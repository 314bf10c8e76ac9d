import { optional, waitSchema } from '../schemas.ts';

const { seat, after } = waitSchema.shape;

/** `meeting_wait`: for one seat, or with neither `seat` nor `after` for all of a credential's. */
export const anyWaitSchema = waitSchema.extend({
  seat: optional(seat).describe('Leave it and "after" out to wait on all your meetings and for invitations.'),
  after: optional(after).describe(after.description as string),
});
