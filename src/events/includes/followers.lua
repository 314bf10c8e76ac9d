--#include events/includes/reachability.lua
--#include events/includes/stream.lua

-- A follower is someone who may read a stream, with every way in which they listen to it:
--   lanes   lane id to { kind, expiresAt, suspended }, for webhook subscriptions
--   pushes  id to the time at which it lapses, for open `events/stream` requests
--   pull    { kind, lapsesAt }, for the latest wait or poll
--   changes an optional count of its saves; while it has one, each save adds the stream to `changedFollowers`
local NEVER = 9e12
local PULL_COUNTS_FOR_MS = 120000
-- Presence is written this seldom so that a busy caller's requests cost no extra write.
local SEEN_PRECISION_MS = 5000

local function loadFollower(streamId, followerId)
  return loadRecord(STREAM_KEY.followers(streamId), followerId)
end

-- The follower that a request speaks for, if its credential owns that follower and it has been let in.
local function loadCaller(request)
  local follower = loadFollower(request.stream, request.follower)
  return follower and follower.owner == request.owner and follower.admitted and follower
end

-- The one definition of listening: each kind that is active, with the time until which it is. The kinds have their
-- public names, in which a push is 'stream'.
local function listeningKinds(follower)
  local kinds = {}
  local function add(kind, endsAt)
    if endsAt > now then kinds[kind] = math.max(kinds[kind] or 0, endsAt) end
  end
  for _, lane in pairs(follower.lanes) do
    if not lane.suspended then add(lane.kind, lane.expiresAt or NEVER) end
  end
  for _, lapsesAt in pairs(follower.pushes) do add('stream', lapsesAt) end
  if follower.pull then add(follower.pull.kind, follower.pull.lapsesAt) end
  return kinds
end

local function saveFollower(streamId, follower)
  for id, lapsesAt in pairs(follower.pushes) do
    if lapsesAt <= now then follower.pushes[id] = nil end
  end
  local listeningUntil = 0
  for _, endsAt in pairs(listeningKinds(follower)) do listeningUntil = math.max(listeningUntil, endsAt) end
  local suspended = false
  for _, lane in pairs(follower.lanes) do suspended = suspended or lane.suspended end
  setUnreachable(streamId, follower, suspended)
  if follower.changes then
    follower.changes = follower.changes + 1
    redis.call('SADD', SHARD_KEY.changedFollowers(), streamId)
  end
  saveRecord(STREAM_KEY.followers(streamId), follower.id, follower)
  redis.call('ZADD', STREAM_KEY.listening(streamId), listeningUntil, follower.id)
end

local function followersNotListening(streamId)
  return redis.call('ZRANGE', STREAM_KEY.listening(streamId), '-inf', now, 'BYSCORE')
end

-- Notes that the follower has just waited or polled.
local function markPulling(streamId, follower, kind)
  local pull = follower.pull
  if pull and pull.kind == kind and pull.lapsesAt > now + PULL_COUNTS_FOR_MS then return end
  follower.pull, follower.seenAt = { kind = kind, lapsesAt = now + PULL_COUNTS_FOR_MS + SEEN_PRECISION_MS }, now
  saveFollower(streamId, follower)
end

local function hasRoomToListen(follower)
  local count = 0
  for _, lapsesAt in pairs(follower.pushes) do
    if lapsesAt > now then count = count + 1 end
  end
  for _, lane in pairs(follower.lanes) do
    if (lane.expiresAt or NEVER) > now then count = count + 1 end
  end
  return count < LIMIT.subscriptionsPerFollower
end
