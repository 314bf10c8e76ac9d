-- Deletes a meeting with everything that was said in it.
-- Input:  meeting, manager
-- Output: nothing
--#include events/includes/lifecycle.lua
--#include meetings/includes/assignment-changes.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end

-- A full Redis refuses a script whose first write takes memory, so this starts by freeing some.
redis.call('UNLINK', SHARD_KEY.link(meeting.code), SHARD_KEY.guestJoins(meeting.code))
if meeting.receipt then redis.call('UNLINK', SHARD_KEY.startedWith(meeting.receipt.key)) end
for _, seatId in ipairs(presentSeatIds(meeting)) do
  local owner = loadSeat(meeting, seatId).owner
  redis.call('SREM', SHARD_KEY.seatsOf(owner), seatId)
end
for _, assignment in ipairs(unfinishedAssignments(meeting)) do setAssignmentTimer(meeting, assignment, nil) end
for _, part in ipairs(TABLE.meetingParts) do redis.call('UNLINK', MEETING_KEY.record(meeting.id) .. part) end
redis.call('ZREM', SHARD_KEY.activityOf(meeting.manager), meeting.id)
deleteStream(meeting.id)
return reply({})
