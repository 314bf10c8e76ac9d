--#include meetings/includes/assignment-changes.lua
--#include meetings/includes/listening.lua

local ASKER_ANSWERS_WITHIN_MS = 5 * 60000

-- Parks an assignment until it gets an answer. The manager can always give one, and is asked to: at once, or a little
-- later if the question has reached another agent that is listening. Without an actor, it is the ceiling's question.
local function parkAssignment(meeting, assignment, actor, question)
  changeStatus(meeting, assignment, 'input_required')
  assignment.atCeiling, assignment.texts.answer = not actor or nil, nil
  local change = { news = 'is paused until this is answered', text = question, keptAs = 'question' }
  change.wakes = { not actor and assignment.owner or nil }

  local asker = stillSeated(meeting, assignment.asker)
  if asker and isWatched(assignment) and assignment.showsForms then
    change.informed = asker
  elseif asker and asker.id ~= assignment.owner.id then
    table.insert(change.wakes, asker)
  else
    change.informed = THE_MANAGER
  end
  if change.informed or assignment.atCeiling or not next(seatListeningKinds(meeting, loadFollower(meeting.id, asker.id))) then
    putQuestionToManager(meeting, assignment)
  else
    setAssignmentTimer(meeting, assignment, now + ASKER_ANSWERS_WITHIN_MS)
  end
  recordChange(meeting, assignment, actor, change)
end

-- Says whether it parked the assignment.
local function parkAtCeiling(meeting, assignment)
  if assignment.status ~= 'working' or not assignment.timerAt or assignment.timerAt > now then return false end
  local minutes = assignment.maxMinutes .. (assignment.maxMinutes == 1 and ' minute' or ' minutes')
  parkAssignment(meeting, assignment, nil, 'The work has reached its ceiling of ' .. minutes .. ', so ' ..
    assignment.owner.name .. ' has to pause. Should it go on? An answer grants the same time again.')
  return true
end
