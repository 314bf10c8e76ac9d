-- Acts on an assignment's timer if it is due: parks the work at its ceiling, puts an unanswered question to the manager,
-- or points out a result that was not fetched.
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
  local recipient = meeting.status ~= 'closed' and recipientOfResult(meeting, assignment)
  if assignment.status == 'input_required' then
    putQuestionToManager(meeting, assignment)
  elseif recipient then
    local text = recipient.id and 'Its task was not fetched. task_status with taskId ' .. assignment.taskId .. ' has the result.'
      or assignment.asker.name .. ' has gone without fetching its result.'
    recordChange(meeting, assignment, nil, { news = 'has ended as ' .. assignment.status, text = text, wakes = { recipient } })
  end
  saveAssignment(meeting, assignment)
end
saveMeeting(meeting)
return reply({})
