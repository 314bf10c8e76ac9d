import { EarshotError, SetupError } from '../base/errors.ts';

/** The command was typed wrongly, so nothing was tried. */
export class UsageError extends SetupError {}

export const EXIT_CODES = { failed: 1, usage: 2, unavailable: 3 } as const;

export function exitCodeOf(error: SetupError | EarshotError): number {
  if (error instanceof UsageError) return EXIT_CODES.usage;
  return error instanceof EarshotError && error.code === 'unavailable' ? EXIT_CODES.unavailable : EXIT_CODES.failed;
}
