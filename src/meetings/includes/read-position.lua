--#include events/includes/forwarding.lua
--#include meetings/includes/marks.lua
--#include meetings/includes/seat.lua

local REPEAT_READS_MS = 90000

-- Moves the seat's read position forward, and says whether it moved. The caller saves the seat.
local function advanceRead(meeting, seat, to)
  if seat.status ~= 'seated' or to <= seat.read then return false end
  seat.read = to
  if countNews(meeting, seat.id, to) == 0 then return true end
  -- What is still unread may never have been rung for.
  local follower = loadFollower(meeting.id, seat.id)
  if next(follower.pushes) then publishHint(meeting.id, { type = 'follower', follower = seat.id }) end
  if meeting.feedsInboxes then nudgeDestination(meeting.id, seat.id) end
  for laneId, lane in pairs(follower.lanes) do
    if lane.kind == 'doorbell' then revise(loadStream(meeting.id), laneId) end
  end
  return true
end

-- The position before the reads of the last 90 s, whose answers may have been lost.
local function positionBeforeRecentReads(seat)
  while seat.reads[1] and seat.reads[1].at < now - REPEAT_READS_MS do table.remove(seat.reads, 1) end
  return seat.reads[1] and seat.reads[1].from or seat.read
end

local function isBeyondLog(meeting, seat, after)
  return seat.status == 'seated' and after and after > meeting.seq
end

-- Notes that a view has shown from < seq <= through. `seat.gap` is the history that its first view left out, less
-- what it has read of that since. The caller saves the seat.
local function markShown(seat, from, through)
  local gap = seat.gap
  if not seat.shown then
    gap = { from = 0, through = from }
  elseif gap and from <= gap.from then
    gap.from = math.max(gap.from, through)
  elseif gap and through >= gap.through then
    gap.through = math.min(gap.through, from)
  end
  seat.gap = gap and gap.from < gap.through and gap or nil
  seat.shown = math.max(seat.shown or 0, through)
end
