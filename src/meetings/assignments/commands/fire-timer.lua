-- Acts on an assignment's timer if it is due: parks the work at its ceiling, or points out a result that was not fetched.
-- Input:  meeting, assignment (its number)
-- Output: nothing
--#include meetings/includes/assignment-questions.lua

local meeting = loadMeeting(input.meeting)
local assignment = meeting and loadAssignment(meeting, input.assignment)
if not (assignment and assignment.timerAt) then
  clearTimer(timerOf({ id = input.meeting }, input.assignment))
  return reply({})
end
if assignment.timerAt > now then return reply({}) end

if not parkAtCeiling(meeting, assignment) then
  setAssignmentTimer(meeting, assignment, nil)
  local asker = meeting.status ~= 'closed' and stillSeated(meeting, assignment.asker)
  if asker then
    local text = 'Its task was not fetched. task_status with taskId ' .. assignment.taskId .. ' has the result.'
    recordChange(meeting, assignment, nil, { news = 'has ended as ' .. assignment.status, text = text, wakes = { asker } })
  else
    saveAssignment(meeting, assignment)
  end
end
saveMeeting(meeting)
return reply({})
