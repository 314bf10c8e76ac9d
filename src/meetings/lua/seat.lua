--#include prelude.lua

local NEVER = 9e12

local function isPresent(seat)
  return seat.status == 'seated' or seat.status == 'knocking'
end

local function rosterMember(seat)
  return seat.id .. ' ' .. seat.name
end

local function saveSeat(seat)
  local listeningUntil = seat.pullUntil or 0
  for id, lapsesAt in pairs(seat.streams) do
    if lapsesAt > now then listeningUntil = math.max(listeningUntil, lapsesAt) else seat.streams[id] = nil end
  end
  for _, lane in pairs(seat.lanes) do
    if not lane.suspended then listeningUntil = math.max(listeningUntil, lane.expiresAt or NEVER) end
  end
  redis.call('HSET', KEY.seats, seat.id, cjson.encode(seat))
  if seat.status == 'seated' then redis.call('ZADD', KEY.roster, listeningUntil, rosterMember(seat)) end
end

-- Presence is written this seldom so that a busy seat's polls and sends cost no extra write.
local SEEN_PRECISION_MS = 5000

local function markSeen(seat)
  if now - seat.seenAt < SEEN_PRECISION_MS then return false end
  seat.seenAt = now
  return true
end

local function hasRoomToListen(seat)
  local count = 0
  for _, lapsesAt in pairs(seat.streams) do
    if lapsesAt > now then count = count + 1 end
  end
  for _, lane in pairs(seat.lanes) do
    if (lane.expiresAt or NEVER) > now then count = count + 1 end
  end
  return count < LIMIT.subscriptionsPerSeat
end
