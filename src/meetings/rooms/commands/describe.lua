-- Reads a meeting for its manager, with its present seats and the latest that have gone.
-- Input:  meeting, manager
-- Output: the meeting, with its agenda, outcome, unread and firstUnread; rows: its seats
--#include meetings/includes/listening.lua
--#include meetings/includes/seat.lua
--#include meetings/includes/unread.lua

local LATEST_DEPARTED = 100

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end

local ids = presentSeatIds(meeting)
for _, id in ipairs(redis.call('ZRANGE', MEETING_KEY.departed(meeting.id), -LATEST_DEPARTED, -1)) do ids[#ids + 1] = id end
local seats = {}
for index, id in ipairs(ids) do
  local seat, follower = loadSeat(meeting, id), loadFollower(meeting.id, id)
  seat.unread = seat.status == 'seated' and countNews(meeting, id, seat.read) or 0
  seat.earlier = seat.gap and countMessages(meeting, seat.gap.from, seat.gap.through) or 0
  seat.listeningBy = follower and seatListeningKinds(meeting, follower) or {}
  seat.seenAt = math.max(seat.seenAt, follower and follower.seenAt or 0)
  seat.reads, seat.tasks, seat.answered = nil, nil, nil
  seats[index] = cjson.encode(seat)
end
meeting.agenda, meeting.outcome = agendaOf(meeting), outcomeOf(meeting)
meeting.unread = countUnreadByManager(meeting)
if meeting.unread > 0 then meeting.firstUnread = positionBeforeNews(meeting, nil, managerRead(meeting), 'manager') + 1 end
return reply(meeting, seats)
