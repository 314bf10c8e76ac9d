import type { ServerContext } from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type { z } from 'zod';
import type { Services } from '../../http/services.ts';
import type { Call } from '../call.ts';

export interface Definition<Schema extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  schema: Schema;
  /** Listening moves only the caller's own place, and clients ask their user before any call without this. */
  readOnly?: boolean;
  run(args: z.output<Schema>, call: Call, context: ServerContext): Promise<object>;
}

/** The tools of one topic, by name. `tools.ts` lists the topics. */
export type Topic = (services: Services, tasksExtension: TasksExtension) => Record<string, Definition>;

/** Gives `run` the types of the schema beside it. */
export const tool = <Schema extends z.ZodObject>(definition: Definition<Schema>): Definition => definition;
