--#include events/includes/append.lua

-- The receiving end of a forwarding lane. A stream of pointers keeps its latest entries, and whatever is still owed.

-- Entries are trimmed this many at a time, so that most appends trim nothing.
local TRIM_STEP = 1000

local function forwarderOf(pointer)
  return pointer.stream .. ' ' .. pointer.follower
end

-- The progress of each subscription that has a cursor.
local function loadLiveProgress(stream)
  local all = {}
  for _, laneId in ipairs(redis.call('HVALS', STREAM_KEY.lanes(stream.id))) do
    if loadRecord(STREAM_KEY.subscriptions(stream.id), laneId).replays ~= false then
      all[#all + 1] = loadRecord(STREAM_KEY.progress(stream.id), laneId)
    end
  end
  return all
end

-- As a set. Those of an expired subscription count, since it has them back if it is made again.
local function findDeadLetters(stream, liveProgress)
  local deadLetters = {}
  local function add(progress)
    for _, seq in ipairs(progress.deadLetters or {}) do deadLetters[seq] = true end
    for _, seq in ipairs(progress.replaying or {}) do deadLetters[seq] = true end
  end
  for _, progress in ipairs(liveProgress) do add(progress) end
  for _, archived in ipairs(redis.call('HVALS', STREAM_KEY.archive(stream.id))) do
    add(cjson.decode(cjson.decode(archived).progress))
  end
  return deadLetters
end

-- A dead letter is set aside, so that it can still be replayed without keeping every later entry.
local function trim(stream)
  local through = stream.trimmed + TRIM_STEP
  if headOf(stream) - through < LIMIT.pointersKept then return end
  local liveProgress = loadLiveProgress(stream)
  for _, progress in ipairs(liveProgress) do
    if progress.watermark < through then return end
  end
  local deadLetters = findDeadLetters(stream, liveProgress)
  for _, seq in ipairs(redis.call('HKEYS', STREAM_KEY.setAside(stream.id))) do
    if not deadLetters[tonumber(seq)] then redis.call('HDEL', STREAM_KEY.setAside(stream.id), seq) end
  end
  for _, json in ipairs(redis.call('LPOP', STREAM_KEY.log(stream.id), TRIM_STEP)) do
    local entry = cjson.decode(json)
    if deadLetters[entry.seq] then redis.call('HSET', STREAM_KEY.setAside(stream.id), entry.seq, json) end
    local forwarder = entry.type == 'pointer' and forwarderOf(entry)
    local latest = forwarder and loadRecord(STREAM_KEY.lastForwarded(stream.id), forwarder)
    if latest and latest.seq == entry.sourceSeq then redis.call('HDEL', STREAM_KEY.lastForwarded(stream.id), forwarder) end
  end
  stream.trimmed = through
  saveStream(stream)
end

-- Makes room in the stream, and says why it can take nothing if that is so.
local function whyNoPointers(streamId)
  local stream = loadStream(streamId)
  if not stream or stream.deleted then return 'no_stream' end
  trim(stream)
  if headOf(stream) - stream.trimmed >= LIMIT.pointersOwed then return 'stream_full' end
end

-- Of one lane's pointers, those that the stream has not had. The caller appends them.
-- The time counts too, because a store that was put back gives a seq out again.
local function withoutRepeats(streamId, pointers)
  if #pointers == 0 then return pointers end
  local forwarder, fresh = forwarderOf(pointers[1]), {}
  local latest = loadRecord(STREAM_KEY.lastForwarded(streamId), forwarder)
  for _, pointer in ipairs(pointers) do
    if not latest or pointer.sourceSeq > latest.seq or pointer.sourceAt > latest.at then
      fresh[#fresh + 1] = pointer
      latest = { seq = pointer.sourceSeq, at = math.max(pointer.sourceAt, latest and latest.at or 0) }
    end
  end
  saveRecord(STREAM_KEY.lastForwarded(streamId), forwarder, latest)
  return fresh
end
