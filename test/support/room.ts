import { afterAll, beforeAll, expect } from 'vitest';
import { Earshot, type Env } from './earshot.ts';
import { Receiver } from './receiver.ts';

export interface Room {
  earshot: Earshot;
  receiver: Receiver;
}

/** One Earshot and one trusted receiver for a whole test file. Earshot must log no error meanwhile. */
export function useRoom(env: Env = {}) {
  const room = {} as Room;
  beforeAll(async () => {
    room.receiver = await Receiver.start();
    room.earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: room.receiver.origin, ...env });
  });
  afterAll(async () => {
    await room.receiver.stop();
    await room.earshot.stop();
    expect(room.earshot.child.stderr).not.toContain('"level":"error"');
  });
  return room;
}
