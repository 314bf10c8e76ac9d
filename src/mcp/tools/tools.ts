import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { SCOPE } from '../../auth/oauth/metadata.ts';
import { validate } from '../../base/validate.ts';
import type { Services } from '../../http/services.ts';
import { callOf } from '../call.ts';
import type { Client } from '../client.ts';
import { toolFailure, toolResult } from '../errors.ts';
import { toJsonSchema } from '../json-schema.ts';
import { backgroundTools } from './background.ts';
import { conversationTools } from './conversation.ts';
import type { Definition, Topic } from './definition.ts';
import { seatTools } from './seats.ts';
import { workTools } from './work.ts';

const TOPICS: Topic[] = [seatTools, conversationTools, workTools, backgroundTools];

interface Tools {
  listFor(client: Client): Tool[];
  call(name: string, args: unknown, context: ServerContext): Promise<CallToolResult>;
}

/** OpenAI's way to say that a tool needs a sign-in. Nobody else reads it. */
const SECURITY_SCHEMES = [{ type: 'oauth2', scopes: [SCOPE] }];

function describe(
  name: string,
  { title, description, schema, unlisted = [], output, readOnly = false }: Definition,
): Tool {
  const listedFields = Object.entries(schema.shape).filter(([field]) => !unlisted.includes(field));
  return {
    name,
    title,
    description,
    inputSchema: toJsonSchema(z.object(Object.fromEntries(listedFields))),
    ...(output && { outputSchema: toJsonSchema(output) }),
    annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
  };
}

export function createTools(services: Services, tasksExtension: TasksExtension): Tools {
  const definitions: Record<string, Definition> = Object.assign(
    {},
    ...TOPICS.map((topic) => topic(services, tasksExtension)),
  );

  const listed = Object.entries(definitions).map(([name, definition]) => describe(name, definition));
  const listedForOpenAi = listed.map((tool) => ({ ...tool, securitySchemes: SECURITY_SCHEMES }));

  return {
    listFor: ({ openAi }) => (openAi ? listedForOpenAi : listed),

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
