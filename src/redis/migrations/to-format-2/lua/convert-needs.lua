-- NEEDS_FIRST in meetings/needs/types.ts, as it is in format 2.
local NEEDS_FIRST = 1e13

-- Format 1 did not know what a manager had read, so everything counts as read. What still waits for them is a need.
local function convertNeeds()
  local needs, knocking = {}, redis.call('ZCARD', newMeeting .. ':door')
  if knocking > 0 then needs.knock = knocking end
  if meeting.pausedBy == 'budget' then needs.paused = 1 end
  rewriteRecords(newStream .. ':followers', function(follower)
    for _, lane in pairs(follower.lanes) do
      if lane.suspended then follower.unreachable, needs.delivery = true, 1 end
    end
  end)
  meeting.read, meeting.needs = meeting.seq, meeting.status ~= 'closed' and next(needs) and needs or nil
  redis.call('ZADD', newShard .. ':activity-of:' .. meeting.manager, meeting.lastMessageAt + (meeting.needs and NEEDS_FIRST or 0), id)
end
