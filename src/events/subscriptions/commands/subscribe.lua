-- Refreshes a subscription, or makes a new one once its callback has been verified.
-- Input:  stream, follower, owner, subscription (with a `lane` only after the challenge), cursor?, maxAgeMs?, bothSecretsMs
-- Output: state ('refreshed', 'unverified' or 'created'), truncated, watermarkAt; rows: the progress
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

-- A subscriber that comes back with its old cursor has missed nothing after all.
local function forgetWhatWasMissed(position)
  local archived = loadArchived(stream.id, wanted.id)
  local progress = archived and cjson.decode(archived.progress)
  if progress and position <= progress.watermark and #progress.deadLetters == 0 then removeArchived(stream.id, wanted.id) end
end

local existing = loadSubscription(stream.id, wanted.id)
if isLive(existing) then return refresh(existing) end

local position, truncated = startOf(stream, head, input)
if stream.closed and position >= head then return refuse('no_access') end
if not hasRoomToListen(follower) or stream.laneCount >= LIMIT.lanesPerStream then return refuse('too_many_subscriptions') end
if not wanted.lane then return reply({ state = 'unverified' }) end

if existing then endLane(stream, follower, existing.lane, 'expired') end
forgetWhatWasMissed(position)
wanted.owner, wanted.followerName, wanted.account, wanted.guest = follower.owner, follower.name, follower.account, follower.guest
wanted.createdAt, wanted.actions = now, {}
local progressJson = string.format('{"cursor":%d,"watermark":%d}', position, position)
startLane(stream, follower, wanted, progressJson)
follower.seenAt = now
saveFollower(stream.id, follower)
return reply({ state = 'created', truncated = truncated, watermarkAt = timeAt(stream, position) }, { progressJson })
