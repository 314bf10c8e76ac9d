import type { ServerContext } from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type { z } from 'zod';
import type { Services } from '../../http/services.ts';
import type { Call } from '../call.ts';

export interface Definition<Schema extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  schema: Schema;
  /** Arguments for programs. They are accepted but not listed, since a model pays for the list in every request. */
  unlisted?: string[];
  /** Only for a result that has one shape. Clients refuse a result that does not fit, such as a task's handle. */
  output?: z.ZodObject;
  /** Listening moves only the caller's own place, and clients ask their user before any call without this. */
  readOnly?: boolean;
  run(args: z.output<Schema>, call: Call, context: ServerContext): Promise<object>;
}

/** The tools of one topic, by name. `tools.ts` lists the topics. */
export type Topic = (services: Services, tasksExtension: TasksExtension) => Record<string, Definition>;

/** Gives `run` the types of the schema beside it. */
export const tool = <Schema extends z.ZodObject>(definition: Definition<Schema>): Definition => definition;
