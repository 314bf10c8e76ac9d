--#include marks.lua
--#include present-seats.lua

local LATEST_DEPARTED = 100

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end

local ids = presentSeatIds()
for _, id in ipairs(redis.call('ZRANGE', KEY.departed, -LATEST_DEPARTED, -1)) do ids[#ids + 1] = id end
local seats = {}
for index, id in ipairs(ids) do
  local seat = loadRecord(KEY.seats, id)
  seat.unread = seat.status == 'seated' and newsFor(meeting, id, seat.read) or 0
  seat.reads, seat.tasks, seat.answered = nil, nil, nil
  seats[index] = cjson.encode(seat)
end
meeting.agenda = redis.call('HGET', MEETING, 'agenda')
return reply(meeting, seats)
