export interface User {
  id: string;
  name: string;
  createdAt: string;
  /** Only the first user adds and removes users, and reads metrics. */
  first: boolean;
}

export interface Credential {
  id: string;
  kind: 'key' | 'grant';
  name: string;
  createdAt: string;
  /** Up to two minutes behind, and null until a use has been recorded. */
  lastUsedAt: string | null;
  /** Whether it is seated in each new meeting of its user. */
  autoJoin: boolean;
}

/** What bounds an OAuth access token, where an agent key has no bounds. */
export interface Access {
  client: string;
  audience: string;
  expiresAt: number;
  /** Which sign-in of the grant it came from. The first has none. */
  suffix?: string;
}

/** Whom a bearer token stands for. */
export type Bearer =
  | { kind: 'manager'; user: string }
  | { kind: 'agent'; user: string; credential: string; access?: Access }
  | { kind: 'guest'; seat: string };
