import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { validate } from '../../base/validate.ts';
import type { Services } from '../../http/services.ts';
import { callOf } from '../call.ts';
import { toolFailure, toolResult } from '../errors.ts';
import { toJsonSchema } from '../json-schema.ts';
import { backgroundTools } from './background.ts';
import { conversationTools } from './conversation.ts';
import type { Definition, Topic } from './definition.ts';
import { seatTools } from './seats.ts';
import { workTools } from './work.ts';

const TOPICS: Topic[] = [seatTools, conversationTools, workTools, backgroundTools];

interface Tools {
  listed: Tool[];
  call(name: string, args: unknown, context: ServerContext): Promise<CallToolResult>;
}

export function createTools(services: Services, tasksExtension: TasksExtension): Tools {
  const definitions: Record<string, Definition> = Object.assign(
    {},
    ...TOPICS.map((topic) => topic(services, tasksExtension)),
  );

  return {
    listed: Object.entries(definitions).map(([name, { title, description, schema, readOnly = false }]) => ({
      name,
      title,
      description,
      inputSchema: toJsonSchema(schema),
      annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
    })),

    async call(name, args, context) {
      const definition = Object.hasOwn(definitions, name) ? definitions[name] : undefined;
      if (!definition) {
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          `Unknown tool. The tools are: ${Object.keys(definitions).join(', ')}.`,
        );
      }
      try {
        const result = await definition.run(validate(definition.schema, args), callOf(context), context);
        // A task's handle is a result as it is.
        return 'resultType' in result ? (result as unknown as CallToolResult) : toolResult(result);
      } catch (error) {
        return toolFailure(error, services.log);
      }
    },
  };
}
