import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { CHATGPT } from './support/agent.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const toolsFor = async (client = {}) => (await (await room.earshot.newAgent(client)).rpc('tools/list')).tools;

test.each([{}, CHATGPT])('the list of tools takes under 2,200 tokens, for %o', async (client) => {
  const tools = await toolsFor(client);
  expect(tools).toHaveLength(12);
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(2200);
});

test('it is enough for a model that has read nothing else', async () => {
  const tools = await toolsFor();
  const schemas = Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]));
  expect(schemas.meeting_wait.properties).toMatchObject({
    after: { type: 'integer' },
    only: { enum: ['all', 'relevant', 'mentions'] },
  });
  expect(schemas.meeting_send).toMatchObject({ required: ['seat', 'text'], properties: { to: { type: 'array' } } });
  const plain = /^(seat|title|agenda|text|to|link|taskId|assignment|action|idempotencyKey)$/;
  for (const { name, description, inputSchema } of tools) {
    const words = description + JSON.stringify(Object.values(inputSchema.properties));
    for (const [argument, { description: own }] of Object.entries<any>(inputSchema.properties))
      expect(Boolean(own) || plain.test(argument) || words.includes(argument), `${name}.${argument}`).toBe(true);
  }
  const { instructions } = await (await room.earshot.newAgent()).rpc('server/discover');
  expect(instructions.length).toBeLessThan(4000);
  expect(instructions.slice(0, 250)).toMatch(/meeting_join.*meeting_wait.*meeting_send.*"next"/);
});

test('OpenAI is told, in either era, that each tool needs a sign-in', async () => {
  for (const client of [CHATGPT, { ...CHATGPT, revision: '2025-06-18' }]) {
    for (const { securitySchemes } of await toolsFor(client))
      expect(securitySchemes).toEqual([{ type: 'oauth2', scopes: ['meetings'] }]);
  }
});

test('each result that has an outputSchema fits it, and no tool that can become a task has one', async () => {
  const agent = await room.earshot.newAgent();
  const created = await agent.tool('meeting_create', { title: 'Plan' });
  const seat = await agent.join(created.link, 'Ann');
  const results = {
    meeting_create: created,
    meeting_notes: await agent.tool('meeting_notes', { seat: seat.id }),
    meeting_leave: await seat.leave(),
  };
  const typed = (await toolsFor()).filter(({ outputSchema }) => outputSchema);
  expect(typed.map(({ name }) => name).sort()).toEqual(Object.keys(results).sort());
  for (const { name, outputSchema } of typed) z.fromJSONSchema(outputSchema).parse(results[name]);
});
