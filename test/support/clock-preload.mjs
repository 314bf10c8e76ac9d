// Shifts this process's Date by the milliseconds in a file, and notes beside it which shift is in force. See clock.ts.
import { readFileSync, writeFileSync } from 'node:fs';

const CHECK_MS = 50;
const file = process.env.TEST_CLOCK_FILE;
let offsetMs;

function follow() {
  const wanted = Number(readFileSync(file, 'utf8'));
  if (wanted === offsetMs) return;
  offsetMs = wanted;
  writeFileSync(`${file}.${process.pid}`, String(offsetMs));
}

follow();
setInterval(() => {
  try {
    follow();
  } catch (error) {
    // A test may remove its clock before it stops the process.
    if (error.code !== 'ENOENT') throw error;
  }
}, CHECK_MS).unref();

const trueNow = Date.now;
Date.now = () => trueNow() + offsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
  apply: () => new Date().toString(),
});
