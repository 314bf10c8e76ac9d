--#include ../../meetings/lua/end-lane.lua
--#include ../../meetings/lua/seat.lua
--#include subscription.lua

local meeting, seat = loadOwnSeat()
if not seat then return refuse('no_seat') end
if seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
local wanted = args.subscription
local existing = loadSubscription(wanted.id)

if isLive(existing) then
  local storedProgress = redis.call('HGET', KEY.progress, existing.lane)
  local progress = cjson.decode(storedProgress)
  -- The holder need not hear of a mere extension: it looks again before it lets a lane expire.
  local revised = (wanted.expiresAt or NEVER) < (existing.expiresAt or NEVER)
    or wanted.equalIds ~= existing.equalIds or wanted.terminatedCode ~= existing.terminatedCode
  if wanted.secretTag ~= existing.secretTag then
    existing.previousSealedSecret, existing.previousSecretUntil = existing.sealedSecret, now + args.bothSecretsMs
    existing.sealedSecret, existing.secretTag, revised = wanted.sealedSecret, wanted.secretTag, true
  end
  if progress.outage or progress.suspendedAt then
    giveOrder(existing, progress, { action = 'refresh' })
    revised = true
  end
  existing.expiresAt, existing.equalIds, existing.terminatedCode = wanted.expiresAt, wanted.equalIds, wanted.terminatedCode
  seat.lanes[existing.lane].expiresAt, seat.seenAt = wanted.expiresAt, now
  saveSubscription(existing)
  saveSeat(seat)
  if revised then
    reviseLane(meeting, existing.lane)
    saveMeeting(meeting)
  end
  return reply({ state = 'refreshed' }, { storedProgress })
end

local position = args.position or meeting.seq
if position > meeting.seq then return refuse('cursor_beyond_log') end
if meeting.status == 'closed' and position >= meeting.lastMessageSeq then return refuse('closed') end
if not hasRoomToListen(seat) then return refuse('too_many_subscriptions') end
-- The caller names a lane only once the callback has passed its challenge.
if not wanted.lane then return reply({ state = 'unverified' }) end

if existing then endLane(meeting, seat, existing.lane, 'expired') end
wanted.owner, wanted.guest, wanted.payer = seat.owner, not seat.user, seat.user or ('guests of ' .. meeting.manager)
wanted.createdAt, wanted.orders = now, {}
local progress = string.format('{"cursor":%d}', position)
saveSubscription(wanted)
redis.call('HSET', KEY.progress, wanted.lane, progress)
redis.call('HSET', KEY.lanes, wanted.id, wanted.lane)
seat.lanes[wanted.lane] = { kind = wanted.name == 'meeting.unread' and 'doorbell' or 'webhook', expiresAt = wanted.expiresAt }
seat.seenAt = now
saveSeat(seat)
meeting.lanes = meeting.lanes + 1
reviseLane(meeting, wanted.lane)
saveMeeting(meeting)
return reply({ state = 'created' }, { progress })
