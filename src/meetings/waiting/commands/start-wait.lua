-- Makes this the seat's one wait, moves its read position to `after`, and looks for an answer.
-- Input:  meeting, seat, owner, after, only?, leanByDefault?, wait (its id), kind ('long_poll' or 'task')
-- Output: a snapshot; rows: its first entries, if it is ready
--#include meetings/includes/read-position.lua
--#include meetings/includes/view.lua
--#include meetings/includes/tasks.lua

local meeting, seat, refusal = loadOwnSeat(input)
if not seat then return refuse(refusal) end
if isBeyondLog(meeting, seat, input.after) then return refuse('beyond_log') end

if isPresent(seat) then
  settleLean(seat, input.leanByDefault)
  advanceRead(meeting, seat, input.after)
  replaceWait(meeting, seat, input.wait)
  markWaiting(meeting, seat, input.kind)
  saveSeat(meeting, seat)
end
local snapshot = snapshotOf(meeting, seat, input.after, input.only)
local entries = completeForWait(meeting, seat, snapshot)
return reply(snapshot, entries)
