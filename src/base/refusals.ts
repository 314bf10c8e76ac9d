import { EarshotError, type ErrorCode } from './errors.ts';

export type Explanation = [code: ErrorCode, message: string, details?: Record<string, unknown>];

export const limitReached = (name: string, max: number, message: string): Explanation => [
  'limit_reached',
  message,
  { limit: name, max },
];

interface Refusals<Reason extends string> {
  Refused: new (reason: Reason) => EarshotError & { readonly reason: Reason };
  /** For `catch`: turns one refusal into `undefined`, and lets every other failure through. */
  ignoring(reason: Reason): (error: unknown) => undefined;
}

/** Makes errors from a table of the reasons for which a layer's commands refuse. */
export function defineRefusals<Reason extends string>(table: Record<Reason, Explanation>): Refusals<Reason> {
  class Refused extends EarshotError {
    constructor(readonly reason: Reason) {
      const [code, message, details] = table[reason];
      super(code, message, details);
    }
  }
  return {
    Refused,
    ignoring: (reason) => (error) => {
      if (!(error instanceof Refused && error.reason === reason)) throw error;
    },
  };
}
