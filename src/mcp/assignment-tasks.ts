import { type InputResponses, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { DetailedTask } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { iso } from '../base/time.ts';
import { validate } from '../base/validate.ts';
import { answerText } from '../meetings/assignments/schemas.ts';
import { type AssignmentTask, toReport } from '../meetings/assignments/tasks.ts';
import { toolResult } from './errors.ts';

// An assignment as an MCP Task, and its question as a form.

const QUESTION_KEY = /^question-(\d{1,8})$/;

function toInputRequest({ stored, texts }: AssignmentTask): { method: string; params: Record<string, unknown> } {
  const speaker = stored.atCeiling ? 'Earshot' : `The agent ${JSON.stringify(stored.owner?.name)}`;
  const message = `${speaker} asks about assignment ${stored.number}, ${JSON.stringify(stored.title)}:\n\n${texts.question}`;
  const requestedSchema = {
    type: 'object',
    properties: { answer: { type: 'string', title: 'Answer' } },
    required: ['answer'],
  };
  return { method: 'elicitation/create', params: { mode: 'form', message, requestedSchema } };
}

function progressOf({ stored: { status, owner }, texts }: AssignmentTask): string {
  if (status === 'input_required') return `Paused until this is answered: ${texts.question}`;
  return texts.checkpoint ?? (owner ? `${owner.name} is working on it.` : 'Nobody has claimed it yet.');
}

export function assignmentToWire(task: AssignmentTask, showsForms: boolean, pollIntervalMs: number): DetailedTask {
  const { stored, texts } = task;
  const { status, number } = stored;
  const common = {
    taskId: stored.taskId as string,
    createdAt: iso(stored.createdAt),
    lastUpdatedAt: iso(stored.updatedAt),
    ttlMs: null,
  };
  if (status === 'completed') return { ...common, status, result: toolResult(toReport(task)) };
  if (status === 'cancelled')
    return { ...common, status, statusMessage: `Assignment ${number} was cancelled. ${texts.result ?? ''}`.trim() };
  if (status === 'failed') {
    // The call asked for the work's result and there is none, which makes it an error of the request itself.
    const message = `Assignment ${number} failed in the hands of ${stored.owner?.name}: ${texts.result ?? 'no reason was given.'}`;
    const data = { assignment: number, checkpoint: texts.checkpoint };
    return {
      ...common,
      status,
      statusMessage: message,
      error: { code: ProtocolErrorCode.InternalError, message, data },
    };
  }
  if (status === 'input_required' && showsForms && !stored.dismissed) {
    const inputRequests = { [`question-${stored.texts.question}`]: toInputRequest(task) };
    return { ...common, status, statusMessage: progressOf(task), pollIntervalMs, inputRequests };
  }
  return { ...common, status: 'working', statusMessage: progressOf(task), pollIntervalMs };
}

const responseSchema = z.discriminatedUnion('action', [
  z.object({ action: z.literal('accept'), content: z.object({ answer: answerText }) }),
  z.object({ action: z.enum(['decline', 'cancel']) }),
]);

/** The response to the latest question that it names. A form that was closed or left empty has no text. */
export function readResponse(responses: InputResponses): { question: number; text?: string } | undefined {
  const question = Object.keys(responses).reduce(
    (latest, key) => Math.max(latest, Number(QUESTION_KEY.exec(key)?.[1] ?? 0)),
    0,
  );
  const given = responses[`question-${question}`];
  if (!given) return undefined;
  const response = validate(responseSchema, given);
  return { question, text: response.action === 'accept' ? response.content.answer : undefined };
}
