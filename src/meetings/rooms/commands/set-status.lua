-- Pauses, resumes or closes a meeting.
-- Input:  meeting, manager, status, outcome?
-- Output: nothing
--#include meetings/includes/closing.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end
local isNewOutcome = input.outcome and input.outcome ~= outcomeOf(meeting)
if meeting.status == input.status and not isNewOutcome and meeting.pausedBy ~= 'budget' then return reply({}) end
if meeting.status == 'closed' then return refuse('closed') end

if input.status == 'closed' then
  local outcome = input.outcome and ' Its outcome:\n\n' .. input.outcome or ''
  closeMeeting(meeting, 'The manager closed the meeting.' .. outcome, input.outcome)
elseif not hasRoom(meeting, 1, 0) then
  return refuse('log_full')
elseif input.status == 'paused' then
  pause(meeting, 'manager', 'The manager paused the meeting.')
else
  resume(meeting)
end
saveMeeting(meeting)
return reply({})
