import { test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
import { shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

test("a seat does not say that it is listening while its inbox's webhook fails", async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const hook = room.receiver.hook(() => 503);
  await inboxOf(ann.agent).subscribe(hook.url);
  const page = await open(`/meetings/${meeting.id}`);
  await shows(page.locator('.seat'), 'Listening by webhook');
  await meeting.say('hello');
  await shows(page.locator('.seat'), 'Deliveries failed.');
  await shows(page.getByRole('navigation', { name: 'This meeting' }), '1 failing');
  hook.respond = () => 200;
  await inboxOf(ann.agent).subscribe(hook.url);
  await shows(page.locator('.seat'), 'Listening by webhook');
});
