-- Lists a stream's subscriptions for its manager, the archived ones too.
-- Input:  stream, manager; id, for one subscription only
-- Output: dueAt; rows: one JSON { subscription, progress, nextEntryAt?, archived? } for each
--#include events/includes/archive.lua
--#include events/includes/read.lua
--#include events/includes/subscriptions.lua

local stream = loadManagedStream(input.stream, input.manager)
if not stream then return refuse('no_stream') end

local rows = {}
for _, id in ipairs(input.id and { input.id } or redis.call('HKEYS', STREAM_KEY.lanes(stream.id))) do
  local subscription = loadSubscription(stream.id, id)
  if subscription and not subscription.destination then
    local progress = redis.call('HGET', STREAM_KEY.progress(stream.id), subscription.lane)
    local nextEntryAt = timeAt(stream, cjson.decode(progress).cursor + 1)
    rows[#rows + 1] = cjson.encode({ subscription = subscription, progress = progress, nextEntryAt = nextEntryAt })
  end
end
for _, id in ipairs(input.id and { input.id } or redis.call('HKEYS', STREAM_KEY.archive(stream.id))) do
  local record = loadArchived(stream.id, id)
  if record then
    record.archived = true
    rows[#rows + 1] = cjson.encode(record)
  end
end
return reply({ dueAt = tonumber(redis.call('ZSCORE', SHARD_KEY.due(), stream.id)) }, rows)
