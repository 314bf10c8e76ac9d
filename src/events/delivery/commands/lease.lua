-- Takes a stream's lease, or with an epoch checks it, and reads what has changed since the caller last did.
-- Input:  stream, holder, seen { epoch?, head, headId, revision }; leaseMs, to make the holder's key first
-- Output: epoch, revision, closed, head; or `lapsed` if the holder's key is gone; or nothing if the stream is not the caller's
--         rows: the latest entry ('' for none), then each changed lane's subscription and progress
--#include events/includes/fence.lua

local holder, seen = input.holder, input.seen
if input.leaseMs then redis.call('SET', SHARD_KEY.holder(holder), '', 'PX', input.leaseMs) end
if redis.call('EXISTS', SHARD_KEY.holder(holder)) == 0 then return reply({ lapsed = true }) end

local stream = loadStream(input.stream)
if not stream or stream.laneCount == 0 then return reply({}) end
if seen.epoch then
  if not stillHoldsLease(stream, holder, seen) then return reply({}) end
elseif stream.holder ~= holder and isLeased(stream) then
  publishHint(stream.id, { type = 'revised' })
  return reply({})
else
  stream.holder, stream.epoch = holder, stream.epoch + 1
end
if stream.epoch ~= seen.epoch or stream.revisionRead ~= stream.revision then
  stream.revisionRead = stream.revision
  saveStream(stream)
end

local head = headOf(stream)
local rows = { entryAt(stream, head) or '' }
for _, laneId in ipairs(redis.call('ZRANGE', STREAM_KEY.changes(stream.id), '(' .. seen.revision, '+inf', 'BYSCORE')) do
  rows[#rows + 1] = redis.call('HGET', STREAM_KEY.subscriptions(stream.id), laneId)
  rows[#rows + 1] = redis.call('HGET', STREAM_KEY.progress(stream.id), laneId)
end
return reply({ epoch = stream.epoch, revision = stream.revision, closed = stream.closed or false, head = head }, rows)
