-- Counts the entries in one shard's meetings that a wake rule accepts and that a credential's inbox has yet to get.
-- A lane's cursor is saved a moment after it has forwarded, so only a lane that has been owed one for `waitedMs` counts.
-- Input:  owner, rule, waitedMs
-- Output: count
--#include events/includes/read.lua
--#include meetings/includes/inbox-feed.lua

local function countFor(meetingId, seatId)
  local forwarding = loadSubscription(meetingId, forwardingId(seatId))
  local meeting = forwarding and loadMeeting(meetingId)
  if not meeting then return 0 end
  local cursor = loadRecord(STREAM_KEY.progress(meetingId), forwarding.lane).cursor
  if cursor >= meeting.seq or timeAt(loadStream(meetingId), cursor + 1) > now - input.waitedMs then return 0 end
  return countBetween(meeting, seatId, input.rule, cursor, meeting.seq)
end

if redis.call('EXISTS', SHARD_KEY.due()) == 0 then return reply({ count = 0 }) end
local count = 0
for _, seatId in ipairs(redis.call('SMEMBERS', SHARD_KEY.seatsOf(input.owner))) do
  local meetingId = meetingIdOf(seatId)
  if redis.call('ZSCORE', SHARD_KEY.due(), meetingId) then count = count + countFor(meetingId, seatId) end
end
return reply({ count = count })
