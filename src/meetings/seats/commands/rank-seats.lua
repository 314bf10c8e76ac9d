-- Reads only what orders a credential's list, for some of its seats in one shard.
-- Input:  seats, their ids
-- Output: for each in turn, when its meeting's last message was and whether it has any unread; 0 and false if it is gone
--#include meetings/includes/inbox-feed.lua

-- Decoding both records would nearly double the cost. Their texts have every quote escaped, so none can match.
local function numberAfter(record, label)
  local _, last = string.find(record, label, 1, true)
  return tonumber(string.match(record, '^%d+', last + 1))
end

local function rankOf(seatId)
  local meetingId = meetingIdOf(seatId)
  local meeting = redis.call('HGET', MEETING_KEY.record(meetingId), 'state')
  local seat = meeting and redis.call('HGET', MEETING_KEY.seats(meetingId), seatId)
  if not seat then return 0, false end
  local read, last = numberAfter(seat, '"read":'), numberAfter(meeting, '"lastMessageSeq":')
  local hasUnread = read < last and string.find(seat, '"status":"seated"', 1, true) ~= nil
    and countNews({ id = meetingId, lastMessageSeq = last }, seatId, read) > 0
  return numberAfter(meeting, '"lastMessageAt":'), hasUnread
end

local lastMessageAt, hasUnread = {}, {}
for index, seatId in ipairs(input.seats) do lastMessageAt[index], hasUnread[index] = rankOf(seatId) end
return reply({ lastMessageAt = lastMessageAt, hasUnread = hasUnread })
