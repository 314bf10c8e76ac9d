--#include marks.lua
--#include page.lua
--#include seat.lua

local LISTENING_MS = 120000

-- Notes that the seat is waiting or polling, and says whether that changed it.
local function markListening(seat, kind)
  local seen = markSeen(seat)
  if not isPresent(seat) or (seat.pull == kind and (seat.pullUntil or 0) > now + LISTENING_MS) then return seen end
  seat.pull, seat.pullUntil = kind, now + LISTENING_MS + SEEN_PRECISION_MS
  return true
end

-- What is new for this seat after `from`. `ready` means that a wait has its answer.
-- `want` is 'view', 'entries', or 'answer' for a view only when ready.
local function snapshot(meeting, seat, from, only, want)
  local result = {
    title = meeting.title, meetingStatus = meeting.status, seatStatus = seat.status, name = seat.name,
    endedBy = seat.endedBy, wait = seat.wait, from = from, read = seat.read, quietSince = math.max(meeting.lastMessageAt, seat.joinedAt),
    ready = meeting.status == 'closed' or not isPresent(seat),
  }
  if seat.status ~= 'seated' then return result end
  result.head = meeting.seq
  if want == 'entries' then return result, page(from, meeting.seq) end

  local admitted = from < (seat.admittedAt or 0)
  result.ready = result.ready or admitted or newsFor(meeting, seat.id, from, only) > 0
  if want == 'answer' and not result.ready then return result end
  result.roster = redis.call('ZRANGE', KEY.roster, 0, -1, 'WITHSCORES')
  if admitted or args.withAgenda then result.agenda = redis.call('HGET', MEETING, 'agenda') end
  result.lastMessage = meeting.lastMessageSeq
  return result, page(from, meeting.lastMessageSeq)
end
