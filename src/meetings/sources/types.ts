interface SourceFacts {
  id: string;
  name: string;
  /** The names that its messages address. */
  to: string[];
  url: string;
}

export interface NewSource extends SourceFacts {
  /** Shown only here. */
  secret: string;
  /** Those of `to` that nobody in the meeting has yet. */
  unknownNames: string[];
}

export interface Source extends SourceFacts {
  createdAt: string;
  lastMessageAt: string | null;
}

/** What a request to a source says in the meeting. */
export interface SourceMessage {
  text: string;
  quiet?: boolean;
}
