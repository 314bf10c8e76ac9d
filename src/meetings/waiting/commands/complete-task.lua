-- Ends a task with its answer. The first ending stands, so every process gives the same one.
-- Input:  meeting, seat, owner, task, answer, showing, sharedPart? (all JSON), through (the view's `after`)
-- Output: task, sharedPart?
--#include meetings/includes/read-position.lua
--#include meetings/includes/tasks.lua

local meeting, task = loadOwnTask(input)
if not task then return refuse('no_task') end
if not task.endedAt then
  local bytes = #input.answer + #input.showing
  task.answer, task.showing, task.endedAt, task.bytes = input.answer, input.showing, now, (task.bytes or 0) + bytes
  task.sharedPart = input.sharedPart and retainSharedPart(meeting, input.sharedPart)
  meeting.bytes = meeting.bytes + bytes
  local seat = loadSeat(meeting, input.seat)
  markShown(seat, task.after, input.through)
  saveSeat(meeting, seat)
  saveTask(meeting, task)
  saveMeeting(meeting)
end
return replyWithEndedTask(meeting, task)
