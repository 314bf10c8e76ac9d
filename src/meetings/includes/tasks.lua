--#include events/includes/stream.lua
--#include meetings/includes/shared-parts.lua

-- What a task's record takes beside its answer, counted against the meeting's limit.
local TASK_BYTES = 400

local function loadTask(meeting, taskId)
  return loadRecord(MEETING_KEY.tasks(meeting.id), taskId)
end

local function saveTask(meeting, task)
  saveRecord(MEETING_KEY.tasks(meeting.id), task.id, task)
end

-- The meeting and task that a request names, if its credential owns the task.
local function loadOwnTask(request)
  local meeting = loadMeeting(request.meeting)
  local task = meeting and loadTask(meeting, request.task)
  if task and task.owner == request.owner then return meeting, task end
end

-- The caller saves the meeting.
local function deleteTask(meeting, taskId)
  local task = loadTask(meeting, taskId)
  redis.call('HDEL', MEETING_KEY.tasks(meeting.id), taskId)
  meeting.bytes = meeting.bytes - (task.bytes or 0)
  if task.sharedPart then releaseSharedPart(meeting, task.sharedPart) end
end

local function replyWithEndedTask(meeting, task)
  return reply({ task = task, sharedPart = task.sharedPart and loadSharedPart(meeting, task.sharedPart) })
end

local function cancelTask(meeting, task, reason)
  task.cancelled, task.endedAt = reason, now
  saveTask(meeting, task)
end

-- A seat has one wait. Whoever had it hears that it is no longer theirs. The caller saves the seat.
local function replaceWait(meeting, seat, waitId)
  local task = seat.wait and loadTask(meeting, seat.wait)
  if task and not task.endedAt then cancelTask(meeting, task, 'replaced') end
  seat.wait = waitId
  publishHint(meeting.id, { type = 'seat', seat = seat.id, wait = waitId })
end
