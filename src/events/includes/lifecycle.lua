--#include events/includes/forwarding.lua

-- What the owner of a stream calls to make it, to say who may follow it, and to end it.

-- `manager` is the user who may inspect and steer the stream's subscriptions.
local function createStream(streamId, manager)
  loadedStreams[streamId] = { id = streamId, manager = manager, trimmed = 0, laneCount = 0, revision = 0, epoch = 0 }
  saveStream(loadedStreams[streamId])
end

-- `follower` is { id, name, owner, account, guest, admitted }. `owner` is the credential that speaks for it, and
-- `account` is whose share of sockets its webhooks use. Until it is admitted it can wait, but reads nothing.
local function addFollower(streamId, follower)
  follower.lanes, follower.pushes, follower.seenAt = {}, {}, now
  saveFollower(streamId, follower)
end

local function admitFollower(streamId, followerId)
  local follower = loadFollower(streamId, followerId)
  follower.admitted = true
  saveFollower(streamId, follower)
end

-- Takes a follower's access away, and ends its subscriptions, pushes and forwarding. Returns when it was last seen.
local function removeFollower(streamId, followerId, reason)
  local follower = loadFollower(streamId, followerId)
  for laneId in pairs(follower.lanes) do endLane(loadStream(streamId), follower, laneId, reason) end
  stopForwarding(streamId, followerId)
  setUnreachable(streamId, follower, false)
  redis.call('HDEL', STREAM_KEY.followers(streamId), followerId)
  redis.call('ZREM', STREAM_KEY.listening(streamId), followerId)
  publishHint(streamId, { type = 'access', follower = followerId })
  return follower.seenAt
end

-- Nothing more will be appended. Each listener ends after its backlog.
local function closeStream(streamId)
  local stream = loadStream(streamId)
  stream.closed = true
  revise(stream)
  publishHint(streamId, { type = 'ended' })
end

local function deleteStream(streamId)
  redis.call('UNLINK', STREAM_KEY.log(streamId), STREAM_KEY.archive(streamId), STREAM_KEY.archiveByAge(streamId))
  redis.call('UNLINK', STREAM_KEY.lastForwarded(streamId), STREAM_KEY.setAside(streamId))
  for _, followerId in ipairs(redis.call('HKEYS', STREAM_KEY.followers(streamId))) do
    removeFollower(streamId, followerId, 'deleted')
  end
  local stream = loadStream(streamId)
  -- All that is left is forwarding for those who are not followers.
  for _, id in ipairs(redis.call('HKEYS', STREAM_KEY.lanes(streamId))) do
    endSubscription(stream, loadSubscription(streamId, id), 'deleted')
  end
  stream.deleted = true
  if stream.laneCount > 0 then saveStream(stream) else redis.call('DEL', STREAM_KEY.state(streamId)) end
  publishHint(streamId, { type = 'ended' })
end
