import type { Connection } from './connection.ts';

/** The fields of a node's INFO, or of some of its sections. */
export async function readInfo(node: Connection, ...sections: string[]): Promise<Record<string, string | undefined>> {
  const lines = (await node.info(...sections)).matchAll(/^(\w+):(\S+)/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}
