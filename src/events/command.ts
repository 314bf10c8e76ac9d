import { STREAM_ID } from '../base/ids.ts';
import { type Command, defineCommand } from '../redis/commands.ts';
import { keys } from '../redis/keys.ts';
import { Refused } from './refusals.ts';

const ENGINE = { Refused };

/** A command on one stream. */
export function streamCommand<Input extends { stream: string }, Result = unknown>(
  moduleUrl: string,
  name: string,
): Command<Input, Result> {
  return defineCommand(ENGINE, moduleUrl, name, ({ stream }) => {
    if (!STREAM_ID.test(stream)) throw new Refused('no_stream');
    return keys.shardWith(stream);
  });
}

/** A command on any number of streams in one shard. */
export function shardCommand<Input extends { shard: number }, Result = unknown>(
  moduleUrl: string,
  name: string,
): Command<Input, Result> {
  return defineCommand(ENGINE, moduleUrl, name, ({ shard }) => keys.shard(shard));
}
