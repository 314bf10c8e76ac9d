import { now } from '../base/clock.ts';
import { randomId } from '../base/ids.ts';
import type { Connection } from './connection.ts';
import { luaSource } from './lua-source.ts';
import { loadScript, type Script } from './script.ts';

export interface Reply<Result> {
  result: Result;
  /** Stored strings that Lua passed through without decoding. */
  rows: string[];
}

/** The typed wrapper of one Lua command. It throws the command's refusals. */
export type Command<Input, Result = unknown> = (
  runner: CommandRunner,
  input: Input,
  raw?: string[],
) => Promise<Reply<Result>>;

/** What the commands of one layer have in common. */
export interface Layer {
  Refused: new (reason: never) => Error;
  /** What their Lua reads as `TABLE.name`. */
  tables?: Record<string, unknown>;
}

interface Definition {
  file: URL;
  lua: string;
}

type RawReply = [result: string, needingWorker: string[], rows: string[]];

/** Every command that has been defined. Each is read when its module loads, so a fault in one shows at start. */
export const DEFINITIONS: Definition[] = [];

/** Lua's JSON has no empty array, and writes `{}` for one. */
export function asList<Item>(list: Item[] | undefined): Item[] {
  return Array.isArray(list) ? list : [];
}

/**
 * Wraps `commands/<name>.lua` beside the module at `moduleUrl`. The file follows the convention in
 * `includes/prelude.lua`. `keyOf` names the shard that it runs in, and throws if an id in the input is malformed.
 */
export function defineCommand<Input, Result = unknown>(
  layer: Layer,
  moduleUrl: string,
  name: string,
  keyOf: (input: Input) => string,
): Command<Input, Result> {
  const file = new URL(`commands/${name}.lua`, moduleUrl);
  const definition = { file, lua: luaSource(file, layer.tables) };
  DEFINITIONS.push(definition);
  return async (runner, input, raw = []) => {
    const [json, rows] = await runner.run(definition, keyOf(input), JSON.stringify(input), raw);
    const result: Result & { refused?: never } = JSON.parse(json);
    if (result.refused) throw new layer.Refused(result.refused);
    return { result, rows };
  };
}

/** Runs commands on one connection. */
export class CommandRunner {
  private readonly scripts: Map<Definition, Script<RawReply>>;
  private readonly noncePrefix = randomId(16);
  private calls = 0;

  constructor(
    redis: Connection,
    /** Finds a worker for a stream that has deliveries due and none. */
    private readonly handOff: (streamId: string) => void,
  ) {
    this.scripts = new Map(DEFINITIONS.map((each) => [each, loadScript(redis, each.file, each.lua)]));
  }

  async run(definition: Definition, key: string, input: string, raw: string[]): Promise<[string, string[]]> {
    const script = this.scripts.get(definition) as Script<RawReply>;
    const [json, needingWorker, rows] = await script(key, input, now(), this.noncePrefix + this.calls++, ...raw);
    for (const streamId of needingWorker) this.handOff(streamId);
    return [json, rows];
  }
}
