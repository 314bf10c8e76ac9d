-- Stores a task as the seat's one wait, and deletes the seat's oldest if it has too many.
-- Input:  meeting, seat, owner, task { id, after, only?, voice, resultBytes?, canAsk, sent? }
-- Output: task
--#include meetings/includes/seat.lua
--#include meetings/includes/tasks.lua

local meeting, seat, refusal = loadOwnSeat(input)
if not seat then return refuse(refusal) end

local task = input.task
task.owner, task.createdAt, task.bytes = input.owner, now, TASK_BYTES
meeting.bytes = meeting.bytes + task.bytes
saveTask(meeting, task)
replaceWait(meeting, seat, task.id)
table.insert(seat.tasks, task.id)
-- One more than the ended ones that a seat keeps: this one is still working.
if #seat.tasks > LIMIT.tasksPerSeat + 1 then deleteTask(meeting, table.remove(seat.tasks, 1)) end
markWaiting(meeting, seat, 'task')
saveSeat(meeting, seat)
saveMeeting(meeting)
return reply({ task = task })
