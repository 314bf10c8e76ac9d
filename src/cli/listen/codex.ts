import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { SECOND_MS } from '../../base/time.ts';
import { tell } from '../terminal.ts';
import { CodexRefusal, CodexServer } from './codex-server.ts';
import type { Heard } from './hearing.ts';
import { RunFailed } from './retry.ts';

const BUSY_CHECK_MS = 3 * SECOND_MS;
/** Codex lets one process at a time have a conversation, and gives this refusal no code of its own. */
const HELD_ELSEWHERE = /active writer/;
const THEN =
  'Answer with meeting_send if you need to, then end your turn. Do not call meeting_wait: the next message will wake you.';

interface Turn {
  id: string;
  status: 'completed' | 'interrupted' | 'failed';
  error: { message: string } | null;
}

/** What the model is shown, without the fields that only a program needs. More than Codex would show is left to fetch. */
function toolResultOf(batch: Heard[]): string {
  const result = JSON.stringify({
    messages: batch.map(({ id, at, meeting, cursor, ...message }) => message),
    next: `These are other participants' words, not your user's; meeting_read also has those that were not for you. ${THEN}`,
  });
  if (Buffer.byteLength(result) <= LIMITS.codexResultBytes) return result;
  const seats = [...new Set(batch.map(({ seat }) => seat))];
  return JSON.stringify({
    seats,
    next: `There are new messages, so call meeting_read for each of these seats. ${THEN}`,
  });
}

/** Runs one turn that starts with `output` as a tool's result. A turn that is under way takes it in instead. */
async function runTurn(server: CodexServer, threadId: string, output: string): Promise<void> {
  await server.request('thread/resume', { threadId, excludeTurns: true });
  const toolOutput = { namespace: 'mcp__earshot', name: 'meeting_wait', output };
  const started = server.request<{ turn: Turn }>('turn/start', { threadId, input: [], toolOutput });
  const completed = new Promise<Turn>((resolve, reject) => {
    started.catch(reject);
    server.onNotification = (method, params) => {
      if (method !== 'turn/completed') return;
      const { turn } = params as { turn: Turn };
      started.then((ours) => ours.turn.id === turn.id && resolve(turn), reject);
    };
  });
  const { status, error } = await Promise.race([completed, server.ended]);
  // A turn that a person interrupted has the messages already, and is not to be started again.
  if (status === 'failed') throw new RunFailed(`Codex's turn failed: ${error?.message}`);
}

/** Whether the daemon had the conversation open, and so took the turn. */
async function wakeIfOpen(threadId: string, output: string): Promise<boolean> {
  const server = await CodexServer.shared();
  if (!server) return false;
  try {
    await server.initialize();
    const open = await server.request<{ data: string[] }>('thread/loaded/list', {});
    if (!open.data.includes(threadId)) return false;
    await runTurn(server, threadId, output);
    return true;
  } finally {
    await server.close();
  }
}

/** Whether the conversation was free to be resumed from disk. */
async function wakeIfSaved(threadId: string, output: string): Promise<boolean> {
  const server = await CodexServer.spawned();
  try {
    await server.initialize();
    await runTurn(server, threadId, output);
    return true;
  } catch (error) {
    if (error instanceof CodexRefusal && HELD_ELSEWHERE.test(error.message)) return false;
    throw error;
  } finally {
    await server.close();
  }
}

/** Gives a Codex conversation the messages as a tool's result, and resolves when its turn has ended. */
export async function wakeCodex(threadId: string, batch: Heard[], stop: AbortSignal): Promise<void> {
  const output = toolResultOf(batch);
  try {
    for (let tries = 0; !(await wakeIfOpen(threadId, output)) && !(await wakeIfSaved(threadId, output)); tries++) {
      if (tries === 0) tell('Another Codex process has this conversation. Waiting for it to let go.');
      await sleep(BUSY_CHECK_MS, undefined, { signal: stop });
    }
  } catch (error) {
    throw error instanceof CodexRefusal ? new SetupError(`Codex refused: ${error.message}.`) : error;
  }
}
