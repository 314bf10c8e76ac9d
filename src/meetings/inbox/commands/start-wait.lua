-- Makes this the inbox's one wait. Whoever had it hears that it is no longer theirs.
-- Input:  stream, owner, wait (its id), kind ('long_poll' or 'task'); task { only, voice, resultBytes }, to store it as one
-- Output: task? (as stored, with its id and createdAt)
--#include meetings/includes/inbox.lua

local inbox, follower = loadOwnInbox(input)
if not inbox then return refuse('no_access') end

local earlier = inbox.wait and loadInboxTask(inbox.id, inbox.wait)
if earlier and not earlier.endedAt then
  earlier.cancelled, earlier.endedAt = 'replaced', now
  saveInboxTask(inbox.id, earlier)
end
inbox.wait = input.wait
if input.task then
  input.task.id, input.task.createdAt = input.wait, now
  saveInboxTask(inbox.id, input.task)
  table.insert(inbox.tasks, input.wait)
  if #inbox.tasks > LIMIT.tasksPerSeat + 1 then redis.call('HDEL', INBOX_KEY.tasks(inbox.id), table.remove(inbox.tasks, 1)) end
end
saveInbox(inbox)
markPulling(inbox.id, follower, input.kind)
publishHint(inbox.id, { type = 'wait', wait = input.wait })
return reply({ task = input.task })
