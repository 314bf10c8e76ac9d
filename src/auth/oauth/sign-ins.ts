// A user has one grant for each app, and the grant is the credential. Each time that the app signs in, as from a second
// installation, the grant gets another sign-in with a code and tokens of its own. The provider calls a sign-in a grant.

import { randomId } from '../../base/ids.ts';

/** The first sign-in has the id of its grant. A later one adds a suffix, which its fields in the grant's hash have too. */
export const newSignInId = (grant: string | undefined): string =>
  grant ? `${grant}.${randomId(12)}` : `grant_${randomId(12)}`;

export function parseSignInId(id: string): { grant: string; suffix: string } {
  const [grant = id] = id.split('.');
  return { grant, suffix: id.slice(grant.length) };
}

/** A sign-in lives for as long as this field does. */
export const depthField = (suffix = ''): string => `depth${suffix}`;
