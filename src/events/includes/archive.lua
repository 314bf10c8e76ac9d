--#include events/includes/stream.lua

-- The archive keeps { subscription, progress } of each subscription that ended with events undelivered.
-- `progress` stays the JSON that the worker wrote.
local function loadArchived(streamId, subscriptionId)
  return loadRecord(STREAM_KEY.archive(streamId), subscriptionId)
end

local function removeArchived(streamId, subscriptionId)
  redis.call('HDEL', STREAM_KEY.archive(streamId), subscriptionId)
  redis.call('ZREM', STREAM_KEY.archiveByAge(streamId), subscriptionId)
end

local function archive(subscription, progressJson)
  local streamId = subscription.stream
  saveRecord(STREAM_KEY.archive(streamId), subscription.id, { subscription = subscription, progress = progressJson })
  redis.call('ZADD', STREAM_KEY.archiveByAge(streamId), now, subscription.id)
  for _, oldest in ipairs(redis.call('ZRANGE', STREAM_KEY.archiveByAge(streamId), 0, -LIMIT.archivedPerStream - 1)) do
    removeArchived(streamId, oldest)
  end
end
