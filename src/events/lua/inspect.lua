--#include ../../meetings/lua/marks.lua
--#include subscription.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end

local rows = {}
for _, id in ipairs(args.id and { args.id } or redis.call('HKEYS', KEY.lanes)) do
  local subscription = loadSubscription(id)
  if isLive(subscription) then
    local progress = redis.call('HGET', KEY.progress, subscription.lane)
    local seat = loadRecord(KEY.seats, subscription.seat)
    local cursor = subscription.name == 'meeting.unread' and seat.read or cjson.decode(progress).cursor
    subscription.seatName = seat.name
    subscription.ahead = subscription.name == 'meeting.participant' and marksAfter(NOT_A_MESSAGE, cursor)
      or newsFor(meeting, seat.id, cursor, subscription.only)
    rows[#rows + 1] = cjson.encode(subscription)
    rows[#rows + 1] = progress
  end
end
return reply({}, rows)
