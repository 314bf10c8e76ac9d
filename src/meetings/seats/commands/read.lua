-- Reads for a seat at once. An `after` that the agent sends moves its read position.
-- Input:  meeting, seat, owner, after?
-- Output: a snapshot; rows: its first entries
--#include meetings/includes/read-position.lua
--#include meetings/includes/snapshot.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if isBeyondLog(meeting, seat, input.after) then return refuse('beyond_log') end

local advanced = input.after and advanceRead(meeting, seat, input.after)
if markSeen(seat) or advanced then saveSeat(meeting, seat) end
local snapshot = snapshotOf(meeting, seat, input.after or positionBeforeRecentReads(seat))
local entries = completeForRead(meeting, snapshot)
return reply(snapshot, entries)
