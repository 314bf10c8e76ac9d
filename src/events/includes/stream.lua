--#include redis/includes/prelude.lua

-- Each stream is loaded once, so that every function in a command changes the same table.
local loadedStreams = {}

-- A deleted stream keeps its state until its last `terminated` has been sent.
local function loadStream(streamId)
  if loadedStreams[streamId] == nil then
    local state = redis.call('GET', STREAM_KEY.state(streamId))
    loadedStreams[streamId] = state and cjson.decode(state)
  end
  return loadedStreams[streamId]
end

local function saveStream(stream)
  redis.call('SET', STREAM_KEY.state(stream.id), cjson.encode(stream))
end

local function loadManagedStream(streamId, manager)
  local stream = loadStream(streamId)
  return stream and not stream.deleted and stream.manager == manager and stream
end

-- The seq of the latest entry.
local function headOf(stream)
  return stream.trimmed + redis.call('LLEN', STREAM_KEY.log(stream.id))
end

-- Sends a hint to every process that listens to the stream.
local function publishHint(streamId, hint)
  redis.call('PUBLISH', STREAM_KEY.state(streamId), cjson.encode(hint))
end
