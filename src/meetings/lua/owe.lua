--#include prelude.lua

local function isHeld(meeting)
  return meeting.holder and redis.call('EXISTS', KEY.holder .. meeting.holder) == 1
end

-- Records that deliveries are due. Only the first to find nobody working on them asks for a worker.
local function owe(meeting)
  if meeting.lanes > 0 and redis.call('ZADD', KEY.due, 'LT', 'CH', now, meeting.id) == 1 and not isHeld(meeting) then
    needsWorker = 1
  end
end

-- Tells the lease holder to read this lane's subscription again. The caller saves the meeting.
local function reviseLane(meeting, laneId)
  meeting.revision = meeting.revision + 1
  redis.call('ZADD', KEY.changes, meeting.revision, laneId)
  redis.call('PUBLISH', MEETING, '{"type":"owed"}')
  owe(meeting)
end
