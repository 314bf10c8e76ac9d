-- Refreshes a subscription, or makes a new one once its callback has been verified.
-- Input:  stream, follower, owner, subscription (with a `lane` only after the challenge), cursor?, maxAgeMs?, bothSecretsMs,
--         deadLetters? (of its earlier life)
-- Output: state ('refreshed' or 'created'), truncated, watermarkAt; rows: the progress
--         or state ('unverified'), from; rows: { subscription, progress } of its earlier life, if that is still stored
--#include events/includes/archive.lua
--#include events/includes/start.lua
--#include events/includes/subscriptions.lua

local follower = loadCaller(input)
if not follower then return refuse('no_access') end
local stream, wanted = loadStream(input.stream), input.subscription
local head = headOf(stream)

local function refresh(existing)
  local progressJson = redis.call('HGET', STREAM_KEY.progress(stream.id), existing.lane)
  local progress = cjson.decode(progressJson)
  -- The holder need not hear of a mere extension: it looks again before it lets a lane expire.
  local revised = (wanted.expiresAt or NEVER) < (existing.expiresAt or NEVER)
    or wanted.equalIds ~= existing.equalIds or wanted.terminatedCode ~= existing.terminatedCode
  if wanted.secretTag ~= existing.secretTag then
    existing.previousSealedSecret, existing.previousSecretUntil = existing.sealedSecret, now + input.bothSecretsMs
    existing.sealedSecret, existing.secretTag, revised = wanted.sealedSecret, wanted.secretTag, true
  end
  if progress.failedSince or progress.suspendedAt then
    queueAction(existing, progress, { type = 'refresh' })
    revised = true
  end
  existing.expiresAt, existing.equalIds, existing.terminatedCode = wanted.expiresAt, wanted.equalIds, wanted.terminatedCode
  follower.lanes[existing.lane].expiresAt, follower.seenAt = wanted.expiresAt, now
  saveSubscription(existing)
  saveFollower(stream.id, follower)
  if revised then revise(stream, existing.lane) end
  local _, lost = resumeFrom(stream, head, input.cursor)
  -- A cursor behind the trim has lost nothing here: what a subscription is owed is never trimmed.
  local truncated = lost and input.cursor.position >= stream.trimmed
  return reply({ state = 'refreshed', truncated = truncated, watermarkAt = timeAt(stream, progress.watermark) }, { progressJson })
end

-- `expired` is a subscription that no worker has retired yet.
local function earlierLife(expired)
  local record = expired and { subscription = expired, progress = redis.call('HGET', STREAM_KEY.progress(stream.id), expired.lane) }
    or loadArchived(stream.id, wanted.id)
  return record and cjson.encode(record) or nil
end

local existing = loadSubscription(stream.id, wanted.id)
if isLive(existing) then return refresh(existing) end

local position, truncated = startOf(stream, head, input)
if stream.closed and position >= head then return refuse('no_access') end
if not hasRoomToListen(follower) or stream.laneCount >= LIMIT.lanesPerStream then return refuse('too_many_subscriptions') end
if not wanted.lane then return reply({ state = 'unverified', from = position }, { earlierLife(existing) }) end

-- The new life has taken over what the earlier one left, so that one keeps no record of its own.
if existing then endLane(stream, follower, existing.lane, 'unsubscribed') end
removeArchived(stream.id, wanted.id)
wanted.owner, wanted.followerName, wanted.account, wanted.guest = follower.owner, follower.name, follower.account, follower.guest
wanted.createdAt, wanted.actions = now, {}
local deadLetters = table.concat(input.deadLetters or {}, ',')
local progressJson = string.format('{"cursor":%d,"watermark":%d,"deadLetters":[%s]}', position, position, deadLetters)
startLane(stream, follower, wanted, progressJson)
follower.seenAt = now
saveFollower(stream.id, follower)
return reply({ state = 'created', truncated = truncated, watermarkAt = timeAt(stream, position) }, { progressJson })
