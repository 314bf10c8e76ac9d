import type { IncomingMessage } from 'node:http';
import { challengeOf, resourceOf } from '../auth/oauth/metadata.ts';
import type { Sessions } from '../auth/sessions.ts';
import { AGENT_KEY_PREFIX, type Tokens } from '../auth/tokens.ts';
import type { Bearer } from '../auth/types.ts';
import { EarshotError } from '../base/errors.ts';
import { meetingOf } from '../base/ids.ts';
import { guestOf } from '../meetings/seats/seats.ts';
import type { Agent } from '../meetings/types.ts';
import { meterBody } from './body-meter.ts';
import type { Origins } from './origins.ts';
import type { RateLimit } from './rate-limit.ts';
import { sessionOf } from './session-cookie.ts';

export const addressOf = (request: IncomingMessage): string => request.socket.remoteAddress ?? '';
export const bearerTokenOf = ({ headers }: IncomingMessage): string | undefined =>
  /^\s*bearer\s+(.*\S)/i.exec(headers.authorization ?? '')?.[1];

/** Says who is calling, or refuses. Each way in checks the Origin and counts against the rate limit. */
export class Gate {
  private readonly resource: string;

  constructor(
    private readonly tokens: Tokens,
    private readonly sessions: Sessions,
    private readonly rateLimit: RateLimit,
    readonly origins: Origins,
  ) {
    this.resource = resourceOf(origins.publicUrl);
  }

  anyone(request: IncomingMessage): void {
    this.origins.checkOrigin(request);
    this.count(request, { credential: addressOf(request) });
  }

  /** The user whose manager key or session this is. */
  async manager(request: IncomingMessage): Promise<string> {
    const bearer = await this.bearer(request);
    if (bearer && bearer.kind !== 'manager')
      this.refuse(request, 'forbidden', 'This takes a manager key. An agent credential is for /mcp only.');
    const user = bearer?.user ?? (request.headers.authorization ? undefined : await this.signedIn(request));
    if (!user) this.refuse(request, 'unauthorized', 'Sign in, or send "Authorization: Bearer <manager key>".');
    this.count(request, { credential: user });
    return user;
  }

  /** For a request that `manager` let in, whose key or session may have ended since. */
  async isStillManager(request: IncomingMessage): Promise<boolean> {
    return (await (request.headers.authorization ? this.bearer(request) : this.signedIn(request))) !== undefined;
  }

  /** The user whose session this is, if any. */
  async signedIn(request: IncomingMessage, proofField?: string): Promise<string | undefined> {
    const session = sessionOf(request, proofField);
    if (!session) return undefined;
    this.origins.checkOrigin(request, { required: request.method !== 'GET' && request.method !== 'HEAD' });
    return this.sessions.userOf(session);
  }

  async agent(request: IncomingMessage): Promise<Agent> {
    const bearer = await this.bearer(request);
    // Nothing is kept of a revoked key, so it is known only by its form.
    if (!bearer && bearerTokenOf(request)?.startsWith(AGENT_KEY_PREFIX))
      this.challenge(
        request,
        "This agent key was revoked, which ended its seats, or is not one of this server's. Ask your user for a new one.",
      );
    if (!bearer || (bearer.kind === 'agent' && bearer.access && bearer.access.audience !== this.resource))
      this.challenge(
        request,
        'Sign in with OAuth, or send "Authorization: Bearer <agent key>". A manager makes a key on the page or with "earshot key create".',
      );
    if (bearer.kind === 'manager')
      this.challenge(
        request,
        'A manager key is not for agents. Make an agent key on the page or with "earshot key create".',
      );
    const agent = bearer.kind === 'guest' ? guestOf(bearer.seat) : { credential: bearer.credential, user: bearer.user };
    this.count(request, agent);
    return agent;
  }

  async guest(request: IncomingMessage): Promise<Agent & { seat: string }> {
    const bearer = await this.bearer(request);
    if (bearer?.kind !== 'guest')
      this.refuse(
        request,
        'unauthorized',
        'Send "Authorization: Bearer <token>", with the token from POST <link>/join.',
      );
    const guest = guestOf(bearer.seat);
    this.count(request, guest);
    return guest;
  }

  private count(request: IncomingMessage, { credential, seat }: Pick<Agent, 'credential' | 'seat'>): void {
    this.rateLimit.count(credential);
    // Anyone with the link can become another guest, so the bodies of a meeting's guests count together.
    meterBody(request, (bytes) => this.rateLimit.countBytes(seat ? meetingOf(seat) : credential, bytes));
  }

  private bearer(request: IncomingMessage): Promise<Bearer | undefined> | undefined {
    this.origins.checkOrigin(request);
    const token = bearerTokenOf(request);
    return token ? this.tokens.identify(token) : undefined;
  }

  /** The 401 from which an OAuth client learns where to sign in. */
  private challenge(request: IncomingMessage, message: string): never {
    const tokenRefused = bearerTokenOf(request) !== undefined;
    const challenge = challengeOf(this.origins.publicBaseOf(request), { tokenRefused });
    this.refuse(request, 'unauthorized', message, { challenge });
  }

  private refuse(
    request: IncomingMessage,
    code: 'unauthorized' | 'forbidden',
    message: string,
    details?: EarshotError['details'],
  ): never {
    this.rateLimit.count(addressOf(request));
    throw new EarshotError(code, message, details);
  }
}
