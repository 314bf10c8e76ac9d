/** All that a run observed. Times are milliseconds on the one clock of the process that observed them. */
export interface History {
  /** By meeting: what Earshot acknowledged, in order. */
  accepted: Accepted[][];
  subscribers: Subscriber[];
  rounds: Round[];
  blows: Blow[];
  /** How many refusals use up an event's attempts. */
  attemptsPerEvent: number;
  /** Keys, jobs and leases that outlived every meeting. */
  leftovers: string[];
  /** Errors that Earshot logged, wrong answers that it gave, and processes that ended by themselves. */
  incidents: string[];
}

export interface Period {
  from: number;
  until: number;
}

export interface Accepted {
  seq: number;
  text: string;
  at: number;
}

export interface Subscriber {
  name: string;
  meeting: number;
  /** Its endpoint never fails. */
  steady: boolean;
  arrivals: Arrival[];
  /** When its host was not listening. Attempts that were made then failed, and are not among the arrivals. */
  closures: Period[];
  /** The stored progress, each time that it was seen to have changed. */
  saves: Save[];
}

export interface Arrival {
  at: number;
  /** When its answer ended or was cut. Until then the sender has recorded nothing. */
  endedAt: number;
  seq: number;
  text: string;
  webhookId: string;
  /** The position of the cursor that came with it. */
  cursor: number;
  signed: boolean;
  /** `refused` is a 500; `down` is a 503 or no answer. */
  answer: 'taken' | 'refused' | 'down';
}

export interface Save {
  at: number;
  cursor: number;
  /** The events behind the cursor that the store knows to be undelivered. */
  owed: number[];
}

/** A time in which acknowledgements can get lost. */
export interface Blow extends Period {
  /** How often it may send one subscription back to its saved cursor. */
  rewinds: number;
}

/** Faults that struck together. The next round starts only after delivery has caught up, and a quiet period. */
export interface Round {
  faults: string[];
  struckAt: number;
  /** When the 15 s start: at the strike, or when Redis is back. */
  clockAt: number;
  healedAt: number;
  caughtUpAt: number;
}
