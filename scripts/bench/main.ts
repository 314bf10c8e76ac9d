// npm run bench -- [--rounds N] [section ...]
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import type { Bench } from './contenders.ts';
import { Listeners } from './listeners.ts';
import { assignments } from './sections/assignments.ts';
import { bystander } from './sections/bystander.ts';
import { calls } from './sections/calls/calls.ts';
import { catchingUp } from './sections/catching-up.ts';
import { conversation } from './sections/conversation.ts';
import { deliveries, latency } from './sections/deliveries.ts';
import { inboxLatency, inboxSize, inboxSlowReceiver } from './sections/inbox.ts';
import { isolation } from './sections/isolation.ts';
import { longMeeting } from './sections/long-meeting.ts';
import { meetingList } from './sections/meeting-list.ts';
import { migration } from './sections/migration.ts';
import { otherLoads } from './sections/other-loads.ts';
import { pageOpen } from './sections/page-open.ts';
import { requests } from './sections/requests.ts';
import { scale } from './sections/scale.ts';
import { waiters, waking } from './sections/waiting.ts';

const SECTIONS: Record<string, (bench: Bench) => Promise<void>> = {
  conversation,
  deliveries,
  latency,
  requests,
  waking,
  assignments,
  isolation,
  bystander,
  'long-meeting': longMeeting,
  'meeting-list': meetingList,
  'page-open': pageOpen,
  waiters,
  scale,
  'inbox-latency': inboxLatency,
  'inbox-slow-receiver': inboxSlowReceiver,
  'inbox-size': inboxSize,
  migration,
  calls,
  loads: otherLoads,
  'catching-up': catchingUp,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' } },
});
const rounds = Number(values.rounds);
if (!(rounds >= 1) || positionals.some((name) => !(name in SECTIONS))) {
  console.error(`Usage: npm run bench -- [--rounds N] [${Object.keys(SECTIONS).join(' | ')} ...]`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB. Medians of ${rounds} alternating rounds.`,
);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  const bench: Bench = { rounds, listeners: await Listeners.start(), running: [] };
  try {
    await SECTIONS[name]!(bench);
  } finally {
    await bench.listeners.stop();
    await Promise.all(bench.running.map((contender) => contender.stop()));
  }
}
