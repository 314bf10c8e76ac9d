-- Saves the progress of a batch of streams for their lease holder, and retires the lanes that are finished.
-- Input:  holder, release, reports (see `Report`); raw: lane ids alternating with their progress, report by report
-- Output: by stream id, only where there is something to say: lost, behind, needsWorker, kept
--#include events/includes/archive.lua
--#include events/includes/fence.lua
--#include events/includes/subscriptions.lua

local ARGUMENTS_PER_WRITE = 2000
-- The sweep leaves a stream that is being worked on alone for this long.
local WORKING_MS = 1000

local function changeFollowersLanes(subscription, change)
  local follower = not subscription.ended and loadFollower(subscription.stream, subscription.follower)
  if not follower then return end
  change(follower.lanes)
  saveFollower(subscription.stream, follower)
end

-- Returns false for a lane that was given more to do before it could end.
local function retire(stream, laneId, ending)
  local subscription = loadRecord(STREAM_KEY.subscriptions(stream.id), laneId)
  if not subscription then
    -- Retired by a save whose answer was lost. This one has just written its progress again.
    redis.call('HDEL', STREAM_KEY.progress(stream.id), laneId)
    return true
  end
  local refreshed = ending.reason == 'expired' and isLive(subscription)
  local hasNewAction = ending.reason == 'closed' and (subscription.lastAction or 0) > ending.lastAction
  if not subscription.ended and (refreshed or hasNewAction) then
    revise(stream, laneId)
    return false
  end
  changeFollowersLanes(subscription, function(lanes) lanes[laneId] = nil end)
  if not subscription.ended then redis.call('HDEL', STREAM_KEY.lanes(stream.id), subscription.id) end
  -- A revived lane goes back to the archive as it came, so that it can be replayed again.
  local reason = subscription.ended or (subscription.revived and 'closed') or ending.reason
  if (reason == 'expired' or reason == 'closed') and (ending.archive or subscription.missed) and not stream.deleted then
    subscription.ended, subscription.endedAt = reason, now
    archive(subscription, redis.call('HGET', STREAM_KEY.progress(stream.id), laneId))
  end
  redis.call('HDEL', STREAM_KEY.subscriptions(stream.id), laneId)
  redis.call('HDEL', STREAM_KEY.progress(stream.id), laneId)
  redis.call('ZREM', STREAM_KEY.changes(stream.id), laneId)
  stream.laneCount = stream.laneCount - 1
  return true
end

-- The only place that clears what is due, and only when the holder has seen all that the store has.
local function updateDue(stream, report)
  local dueNow = stream.laneCount > 0 and (stream.revision ~= report.revision or headOf(stream) > report.head or report.dueAt == 0)
  if dueNow then
    redis.call('ZADD', SHARD_KEY.due(), now + WORKING_MS, stream.id)
  elseif stream.laneCount > 0 and report.dueAt then
    redis.call('ZADD', SHARD_KEY.due(), report.dueAt, stream.id)
  else
    redis.call('ZREM', SHARD_KEY.due(), stream.id)
  end
  return dueNow
end

local function save(report, first, last)
  local stream = loadStream(report.id)
  if not stream or not stillHoldsLease(stream, input.holder, report) then return { lost = true } end
  for from = first, last, ARGUMENTS_PER_WRITE do
    redis.call('HSET', STREAM_KEY.progress(stream.id), unpack(ARGV, from, math.min(last, from + ARGUMENTS_PER_WRITE - 1)))
  end
  for laneId, suspended in pairs(report.suspended or {}) do
    local subscription = loadRecord(STREAM_KEY.subscriptions(stream.id), laneId)
    if subscription then changeFollowersLanes(subscription, function(lanes) lanes[laneId].suspended = suspended end) end
  end
  local kept = {}
  for laneId, ending in pairs(report.retiring or {}) do
    if not retire(stream, laneId, ending) then kept[#kept + 1] = laneId end
  end

  local dueNow = updateDue(stream, report)
  local released = input.release or stream.laneCount == 0
  if released then stream.holder = nil end
  if stream.deleted and stream.laneCount == 0 then
    redis.call('DEL', STREAM_KEY.state(stream.id))
  elseif released or report.retiring then
    saveStream(stream)
  end
  local behind = stream.revision ~= report.revision
  if released or behind then return { lost = released, needsWorker = released and dueNow, behind = behind, kept = kept } end
end

local results, first = {}, FIRST_RAW
for _, report in ipairs(input.reports) do
  results[report.id] = save(report, first, first + 2 * report.saved - 1)
  first = first + 2 * report.saved
end
return reply(results)
