-- Pauses, resumes or closes a meeting.
-- Input:  meeting, manager, status
-- Output: nothing
--#include events/includes/lifecycle.lua
--#include meetings/includes/assignment-changes.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end
if meeting.status == input.status and meeting.pausedBy ~= 'budget' then return reply({}) end
if meeting.status == 'closed' then return refuse('closed') end

if input.status == 'closed' then
  meeting.status, meeting.pausedBy = 'closed', nil
  cancelUnfinishedAssignments(meeting)
  announce(meeting, 'closed', 'The manager closed the meeting.')
  closeStream(meeting.id)
elseif not hasRoom(meeting, 1, 0) then
  return refuse('log_full')
elseif input.status == 'paused' then
  pause(meeting, 'manager', 'The manager paused the meeting.')
else
  resume(meeting)
end
saveMeeting(meeting)
return reply({})
