-- Reads a meeting for its manager, with its present seats and the latest that have gone.
-- Input:  meeting, manager
-- Output: the meeting, with its agenda, outcome, unread and firstUnread; rows: its seats
--#include meetings/includes/listening.lua
--#include meetings/includes/seat.lua
--#include meetings/includes/unread.lua

local LATEST_DEPARTED = 100

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end

-- A seat that was invited may have had no view yet, or a first one that starts after its invitation.
local function countUnshownHistory(seat)
  local gap = seat.shown and (seat.gap or { from = 0, through = 0 }) or { from = 0, through = seat.read }
  local through = math.min(gap.through, seat.admittedAt or gap.through)
  return gap.from < through and countMessages(meeting, gap.from, through) or 0
end

local ids = presentSeatIds(meeting)
for _, id in ipairs(redis.call('ZRANGE', MEETING_KEY.departed(meeting.id), -LATEST_DEPARTED, -1)) do ids[#ids + 1] = id end
local seats = {}
for index, id in ipairs(ids) do
  local seat, follower = loadSeat(meeting, id), loadFollower(meeting.id, id)
  seat.unread = seat.status == 'seated' and countNews(meeting, id, seat.read) or 0
  seat.earlier = countUnshownHistory(seat)
  seat.listeningBy = follower and seatListeningKinds(meeting, follower) or {}
  seat.seenAt = math.max(seat.seenAt, follower and follower.seenAt or 0)
  seat.reads, seat.tasks, seat.answered = nil, nil, nil
  seats[index] = cjson.encode(seat)
end
meeting.agenda, meeting.outcome = agendaOf(meeting), outcomeOf(meeting)
meeting.unread = countUnreadByManager(meeting)
if meeting.unread > 0 then meeting.firstUnread = positionBeforeNews(meeting, nil, managerRead(meeting), 'manager') + 1 end
return reply(meeting, seats)
