--#include events/includes/stream.lua

local function isLeased(stream)
  return stream.holder and redis.call('EXISTS', SHARD_KEY.holder(stream.holder)) == 1
end

-- Records that deliveries are due. Only the first call to find nobody working on them asks for a worker.
local function markDue(stream)
  if stream.laneCount > 0 and redis.call('ZADD', SHARD_KEY.due(), 'LT', 'CH', now, stream.id) == 1 and not isLeased(stream) then
    needingWorker[#needingWorker + 1] = stream.id
  end
end

-- Has the lease holder read the stream's state again, and the named lane's subscription with it.
local function revise(stream, laneId)
  stream.revision = stream.revision + 1
  saveStream(stream)
  if laneId then redis.call('ZADD', STREAM_KEY.changes(stream.id), stream.revision, laneId) end
  publishHint(stream.id, { type = 'revised' })
  markDue(stream)
end
