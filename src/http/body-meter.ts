import type { IncomingMessage } from 'node:http';

/** Counts bytes against a caller's rate limit, or throws. */
type Meter = (bytes: number) => void;

const meters = new WeakMap<IncomingMessage, Meter>();

/** The gate says whose allowance a request's body uses, and whatever reads or parses the body charges it. */
export function meterBody(request: IncomingMessage, meter: Meter): void {
  meters.set(request, meter);
}

export function chargeBody(request: IncomingMessage, bytes: number): void {
  meters.get(request)?.(bytes);
}
