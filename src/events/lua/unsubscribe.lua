--#include ../../meetings/lua/end-lane.lua
--#include ../../meetings/lua/seat.lua
--#include subscription.lua

local meeting, seat = loadOwnSeat()
local subscription = seat and loadSubscription(args.id)
if not isLive(subscription) then return refuse('no_subscription') end
endLane(meeting, seat, subscription.lane, 'unsubscribed')
saveSeat(seat)
saveMeeting(meeting)
return reply({})
