--#include events/includes/stream.lua

-- Drops the entries that every lane has passed. It is for a stream that only forwards, and so has no dead letters.
local function trimForwarded(streamId)
  local stream = loadStream(streamId)
  local through = headOf(stream)
  for _, progress in ipairs(redis.call('HVALS', STREAM_KEY.progress(streamId))) do
    through = math.min(through, cjson.decode(progress).watermark)
  end
  if through <= stream.trimmed then return end
  redis.call('LTRIM', STREAM_KEY.log(streamId), through - stream.trimmed, -1)
  stream.trimmed = through
  saveStream(stream)
end
