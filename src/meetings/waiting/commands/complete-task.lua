-- Ends a task with its answer. The first ending stands, so every process gives the same one.
-- Input:  meeting, seat, owner, task, answer, sharedPart? (both JSON)
-- Output: task, sharedPart?
--#include meetings/includes/tasks.lua

local meeting, task = loadOwnTask(input)
if not task then return refuse('no_task') end
if not task.endedAt then
  task.answer, task.endedAt, task.bytes = input.answer, now, (task.bytes or 0) + #input.answer
  task.sharedPart = input.sharedPart and retainSharedPart(meeting, input.sharedPart)
  meeting.bytes = meeting.bytes + #input.answer
  saveTask(meeting, task)
  saveMeeting(meeting)
end
return replyWithEndedTask(meeting, task)
