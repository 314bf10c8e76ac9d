--#include ../../meetings/lua/seat.lua
--#include fence.lua
--#include subscription.lua

-- Saves a batch of meetings for their lease holder. ARGV[2] on is lane ids alternating with their progress.
local ARGUMENTS_PER_WRITE = 2000
-- A meeting that is being worked on is left alone by the sweep for this long.
local WORKING_MS = 1000

local function updateSeatsLane(subscription, change)
  local seat = not subscription.ended and loadRecord(KEY.seats, subscription.seat)
  if not seat then return end
  change(seat.lanes)
  saveSeat(seat)
end

-- Returns false for a lane that was refreshed before it could expire.
local function retire(meeting, laneId, reason)
  local subscription = loadRecord(KEY.subscriptions, laneId)
  if not subscription then
    -- Retired by a save whose answer was lost. This one has just written its progress again.
    redis.call('HDEL', KEY.progress, laneId)
    return true
  end
  if reason == 'expired' and isLive(subscription) then
    reviseLane(meeting, laneId)
    return false
  end
  updateSeatsLane(subscription, function(lanes) lanes[laneId] = nil end)
  if not subscription.ended then redis.call('HDEL', KEY.lanes, subscription.id) end
  redis.call('HDEL', KEY.subscriptions, laneId)
  redis.call('HDEL', KEY.progress, laneId)
  redis.call('ZREM', KEY.changes, laneId)
  meeting.lanes = meeting.lanes - 1
  return true
end

local function save(report, first, last)
  local meeting = loadEvenIfDeleted()
  if not meeting or not stillHolds(meeting, report) then return { lost = true } end

  for from = first, last, ARGUMENTS_PER_WRITE do
    redis.call('HSET', KEY.progress, unpack(ARGV, from, math.min(last, from + ARGUMENTS_PER_WRITE - 1)))
  end
  for laneId, suspended in pairs(report.suspended or {}) do
    local subscription = loadRecord(KEY.subscriptions, laneId)
    if subscription then updateSeatsLane(subscription, function(lanes) lanes[laneId].suspended = suspended end) end
  end
  local kept = {}
  for laneId, reason in pairs(report.retiring or {}) do
    if not retire(meeting, laneId, reason) then kept[#kept + 1] = laneId end
  end

  -- The only place that clears what is due, and only when the holder has seen all that the store has.
  local revised = meeting.revision ~= report.revision
  local owed = meeting.lanes > 0 and (revised or meeting.seq > report.head or report.dueAt == 0)
  if owed then
    redis.call('ZADD', KEY.due, now + WORKING_MS, meeting.id)
  elseif meeting.lanes > 0 and report.dueAt then
    redis.call('ZADD', KEY.due, report.dueAt, meeting.id)
  else
    redis.call('ZREM', KEY.due, meeting.id)
  end

  local released = args.release or meeting.lanes == 0
  if released then meeting.holder = nil end
  if meeting.status == 'deleted' and meeting.lanes == 0 then
    redis.call('DEL', MEETING)
  elseif released or report.retiring then
    saveMeeting(meeting)
  end
  if released or revised then return { lost = released, owed = released and owed, behind = revised, kept = kept } end
end

local results, first = {}, 2
for _, report in ipairs(args.reports) do
  MEETING = KEY.meeting .. report.id
  results[report.id] = save(report, first, first + 2 * report.saved - 1)
  first = first + 2 * report.saved
end
return reply(results)
