-- Cancels a task at its owner's request, unless it has ended already.
-- Input:  meeting, seat, owner, task
-- Output: task, sharedPart?
--#include meetings/includes/tasks.lua

local meeting, task = loadOwnTask(input)
if not task then return refuse('no_task') end
if not task.endedAt then
  cancelTask(meeting, task, 'requested')
  publishHint(meeting.id, { type = 'seat', seat = input.seat })
end
return replyWithEndedTask(meeting, task)
