--#include ../../meetings/lua/owe.lua
--#include subscription.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end
local subscription = loadSubscription(args.id)
if not isLive(subscription) then return refuse('no_subscription') end
giveOrder(subscription, loadRecord(KEY.progress, subscription.lane), args.order)
saveSubscription(subscription)
reviseLane(meeting, subscription.lane)
saveMeeting(meeting)
return reply({})
