export interface User {
  id: string;
  name: string;
  createdAt: string;
  /** Only the first user adds users and reads metrics. */
  first: boolean;
}

export interface Credential {
  id: string;
  kind: 'key' | 'grant';
  name: string;
  createdAt: string;
}

/** Whom a bearer token stands for. */
export type Bearer =
  | { kind: 'manager'; user: string }
  | { kind: 'agent'; user: string; credential: string }
  | { kind: 'guest'; seat: string };
