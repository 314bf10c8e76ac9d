--#include events/includes/read.lua
--#include meetings/includes/seat.lua

-- How assignments are stored and read (see `StoredAssignment` in assignments/stored.ts). Their texts stay in the log:
-- `assignment.texts` has the seq of the message that holds each.

local function loadAssignment(meeting, number)
  return loadRecord(MEETING_KEY.assignments(meeting.id), number)
end

local function saveAssignment(meeting, assignment)
  saveRecord(MEETING_KEY.assignments(meeting.id), assignment.number, assignment)
end

-- Oldest first. Finished assignments cost it nothing, however many there are.
local function unfinishedAssignments(meeting)
  local assignments = {}
  for index, number in ipairs(meeting.assigned and redis.call('ZRANGE', MEETING_KEY.unfinished(meeting.id), 0, -1) or {}) do
    assignments[index] = loadAssignment(meeting, number)
  end
  return assignments
end

-- The stored messages that hold the named texts of an assignment, and their size.
local function messagesWithTexts(meeting, assignment, names)
  local messages, bytes = {}, 0
  for _, name in ipairs(names) do
    local message = assignment.texts[name] and entryAt(loadStream(meeting.id), assignment.texts[name])
    if message then messages[#messages + 1], bytes = message, bytes + #message end
  end
  return messages, bytes
end

-- The meeting, assignment and asker's seat behind a task, if the request's credential owns that seat. An asker who has
-- left keeps the task, and one who was removed does not.
local function loadAskedTask(request)
  local meeting = loadMeeting(request.meeting)
  local assignment = meeting and loadAssignment(meeting, request.assignment)
  local seat = assignment and assignment.taskId == request.task and loadSeat(meeting, assignment.asker.id)
  if seat and seat.owner == request.owner and seat.status ~= 'removed' then return meeting, assignment, seat end
end
