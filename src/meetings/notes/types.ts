/** A meeting's one page of decisions. Version 0 is the empty page that nobody has written. */
export interface NotesPage {
  text: string;
  version: number;
}

/** A version as the manager sees it, with who wrote it and when. */
export interface NotesVersion extends NotesPage {
  by: string | null;
  at: string | null;
}

/** How a view names a change. */
export interface NotesChange {
  version: number;
  by: string;
}
