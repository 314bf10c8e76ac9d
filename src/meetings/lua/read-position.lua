--#include owe.lua
--#include marks.lua

-- Moves the seat's read position forward, and says whether it moved. The caller saves the seat.
local function advanceRead(meeting, seat, to)
  if seat.status ~= 'seated' or to <= seat.read then return false end
  seat.read = to
  for laneId, lane in pairs(seat.lanes) do
    -- What is still unread may never have been rung for.
    if lane.kind == 'doorbell' and newsFor(meeting, seat.id, to) > 0 then
      reviseLane(meeting, laneId)
      saveMeeting(meeting)
    end
  end
  return true
end

local REPEAT_READS_MS = 90000

-- The position before the reads of the last 90 s, whose answers may have been lost.
local function positionBeforeRecentReads(seat)
  while seat.reads[1] and seat.reads[1].at < now - REPEAT_READS_MS do table.remove(seat.reads, 1) end
  return seat.reads[1] and seat.reads[1].from or seat.read
end
