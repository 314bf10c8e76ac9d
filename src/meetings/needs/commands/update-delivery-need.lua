-- Raises or clears the need 'delivery', by whether any seat, or its credential's inbox, has a suspended subscription.
-- Input:  meeting
-- Output: nothing
--#include events/includes/unreachable.lua
--#include meetings/includes/inbox-feed.lua

local function hasUnreachableInbox(follower)
  return follower.admitted and isInboxUnreachable(follower.owner)
end

local unreachable = takeReachability(input.meeting, hasUnreachableInbox)
local meeting = loadMeeting(input.meeting)
if not meeting then return reply({}) end

if not unreachable then
  clearNeed(meeting, 'delivery')
elseif not (meeting.needs and meeting.needs.delivery) then
  raiseNeed(meeting, 'delivery')
end
saveMeeting(meeting)
return reply({})
