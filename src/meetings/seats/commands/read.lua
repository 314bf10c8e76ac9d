-- Reads for a seat at once. An `after` that the agent sends moves its read position.
-- Input:  meeting, seat, owner, after?, leanByDefault?
-- Output: a snapshot; rows: its first entries
--#include meetings/includes/read-position.lua
--#include meetings/includes/view.lua

local meeting, seat, refusal = loadOwnSeat(input)
if not seat then return refuse(refusal) end
if isBeyondLog(meeting, seat, input.after) then return refuse('beyond_log') end

local advanced = input.after and advanceRead(meeting, seat, input.after)
local settled = settleLean(seat, input.leanByDefault)
if markSeen(seat) or advanced or settled then saveSeat(meeting, seat) end
local snapshot = snapshotOf(meeting, seat, input.after or positionBeforeRecentReads(seat))
local entries = completeForRead(meeting, seat, snapshot)
return reply(snapshot, entries)
