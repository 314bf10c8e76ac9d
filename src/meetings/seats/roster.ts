import { asList } from '../../redis/commands.ts';

export interface Member {
  seat: string;
  name: string;
}

/** Lua gives the seated seats as ids alternating with names. */
export function parseRoster(flat: string[] | undefined): Member[] {
  const list = asList(flat);
  const members: Member[] = [];
  for (let index = 0; index < list.length; index += 2) {
    members.push({ seat: list[index] as string, name: list[index + 1] as string });
  }
  return members;
}
