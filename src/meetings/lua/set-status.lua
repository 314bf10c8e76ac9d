--#include append.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end
if meeting.status == args.status and meeting.pausedBy ~= 'budget' then return reply({}) end
if meeting.status == 'closed' then return refuse('closed') end

if args.status == 'closed' then
  meeting.status, meeting.pausedBy = 'closed', nil
  announce(meeting, 'closed', 'The manager closed the meeting.')
elseif not hasRoom(meeting, 1, 0) then
  return refuse('log_full')
elseif args.status == 'paused' then
  pause(meeting, 'manager', 'The manager paused the meeting.')
else
  resume(meeting)
end
saveMeeting(meeting)
return reply({})
