--#include append.lua
--#include seat.lua
--#include end-lane.lua

local function setSeatStatus(meeting, seat, status, change)
  seat.status = status
  append(meeting, 'participant', fieldsOf({ seat = seat.id, name = seat.name, change = change }), { NOT_A_MESSAGE })
  if status == 'knocking' then
    redis.call('ZADD', KEY.door, meeting.seq, seat.id)
  else
    redis.call('ZREM', KEY.door, seat.id)
  end
end

local function unseat(meeting, seat, status, reason)
  local change = status
  if seat.status == 'knocking' then change = status == 'left' and 'withdrew' or 'denied' end
  seat.endedBy = reason
  disown(meeting, seat, reason)
  redis.call('ZREM', KEY.roster, rosterMember(seat))
  redis.call('HDEL', KEY.names, unpack(seat.nameKeys))
  setSeatStatus(meeting, seat, status, change)
  redis.call('ZADD', KEY.departed, meeting.seq, seat.id)
  saveSeat(seat)
  saveMeeting(meeting)
end
