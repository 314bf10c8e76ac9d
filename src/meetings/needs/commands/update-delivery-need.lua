-- Raises or clears the need 'delivery', by whether any seat has a subscription that is suspended.
-- Input:  meeting
-- Output: nothing
--#include events/includes/unreachable.lua
--#include meetings/includes/meeting.lua

local unreachable = takeReachability(input.meeting)
local meeting = loadMeeting(input.meeting)
if not meeting then return reply({}) end

if not unreachable then
  clearNeed(meeting, 'delivery')
elseif not (meeting.needs and meeting.needs.delivery) then
  raiseNeed(meeting, 'delivery')
end
saveMeeting(meeting)
return reply({})
