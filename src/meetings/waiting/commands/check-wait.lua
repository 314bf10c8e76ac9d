-- Looks again for the answer to a long poll. It writes nothing.
-- Input:  meeting, seat, owner, after, only?, timedOut (the answer then needs the roster too)
-- Output: a snapshot; rows: its first entries, if it is ready
--#include meetings/includes/read-position.lua
--#include meetings/includes/view.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if isBeyondLog(meeting, seat, input.after) then return refuse('beyond_log') end

local snapshot = snapshotOf(meeting, seat, input.after, input.only)
if input.timedOut and not snapshot.ready then addSurroundings(meeting, seat, snapshot) end
local entries = completeForWait(meeting, seat, snapshot)
return reply(snapshot, entries)
