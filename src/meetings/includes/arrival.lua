--#include meetings/includes/meeting.lua

-- What a seat's record, name and receipt take, counted against the meeting's limit.
local SEAT_BYTES = 1000

-- The caller saves the seat and the meeting.
local function newSeat(meeting, seatId, owner, user)
  meeting.bytes = meeting.bytes + SEAT_BYTES
  return { id = seatId, owner = owner, user = user, read = 0, reads = {}, tasks = {}, answered = {} }
end

-- Gives the seat this name, with a number after it if it is taken.
local function takeName(meeting, seat, name, plainKeys)
  for number = 1, math.huge do
    local suffix = number > 1 and number or ''
    local nameKeys = { plainKeys[1] .. suffix, plainKeys[2] .. suffix }
    local holders = redis.call('HMGET', MEETING_KEY.names(meeting.id), unpack(nameKeys))
    if not holders[1] and not holders[2] and not TABLE.reservedNameKeys[nameKeys[1]] and not TABLE.reservedNameKeys[nameKeys[2]] then
      seat.name, seat.nameKeys = number > 1 and (name .. '-' .. number) or name, nameKeys
      redis.call('HSET', MEETING_KEY.names(meeting.id), nameKeys[1], seat.id, nameKeys[2], seat.id)
      return
    end
  end
end
