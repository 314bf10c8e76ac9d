-- Reads an assignment for its asker. It writes only to note, now and then, that its client still polls.
-- Input:  meeting, assignment (its number), task, owner; watchedUntil? and showsForms? (from a client of MCP Tasks)
-- Output: assignment; rows: the messages with its checkpoint, question and result
--#include meetings/includes/assignment-changes.lua

local WATCH_PRECISION_MS = 60000

local meeting, assignment = loadAskedTask(input)
if not meeting then return refuse('no_task') end

if not redis.call('ZSCORE', MEETING_KEY.unfinished(meeting.id), assignment.number) then
  if assignment.timerAt then
    setAssignmentTimer(meeting, assignment, nil)
    saveAssignment(meeting, assignment)
  end
elseif input.watchedUntil then
  local isStale = input.watchedUntil > (assignment.watchedUntil or 0) + WATCH_PRECISION_MS
  if isStale or input.showsForms ~= assignment.showsForms then
    assignment.watchedUntil, assignment.showsForms = input.watchedUntil, input.showsForms
    saveAssignment(meeting, assignment)
  end
end
local messages = messagesWithTexts(meeting, assignment, { 'checkpoint', 'question', 'result' })
return reply({ assignment = assignment }, messages)
