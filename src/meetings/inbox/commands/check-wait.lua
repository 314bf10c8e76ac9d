-- Says whose the inbox's wait is. With `task` it reads that task, and with `ending` first ends it if it is working.
-- Input:  stream, owner; task?, ending? { answer } or { cancelled }
-- Output: wait, task?
--#include meetings/includes/inbox.lua

local inbox, follower = loadOwnInbox(input)
if not inbox then return refuse('no_access') end

local task = input.task and loadInboxTask(inbox.id, input.task) or nil
if task and not task.endedAt and input.ending then
  task.answer, task.cancelled, task.endedAt = input.ending.answer, input.ending.cancelled, now
  saveInboxTask(inbox.id, task)
  publishHint(inbox.id, { type = 'wait' })
elseif task and not task.endedAt then
  markPulling(inbox.id, follower, 'task')
end
return reply({ wait = inbox.wait, task = task })
