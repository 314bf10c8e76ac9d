-- Takes a new seat, or takes up an earlier one, and reads the latest messages.
-- Input:  meeting, owner, user?, newSeat (the id for a new one), resume?, receipt?, lean?, leanByDefault?,
--         historyBytes; code, name and nameKeys, which only a resumed seat can do without
-- Output: a `JoinSnapshot` (see waiting/snapshot.ts); rows: its first entries
--#include meetings/includes/arrival.lua
--#include meetings/includes/replies.lua
--#include meetings/includes/seating.lua
--#include meetings/includes/view.lua
--#include meetings/includes/tasks.lua

local LATEST_MESSAGES, LATEST_ENTRIES = 20, 500
-- About what a long message takes in a lean view, which folds it.
local FOLDED_BYTES = 1400

-- The position before the latest messages, which all fit in one view.
local function beforeLatestMessages(meeting, seat)
  local position, messages, bytes = meeting.lastMessageSeq, 0, 0
  while position > math.max(0, meeting.lastMessageSeq - LATEST_ENTRIES) and messages < LATEST_MESSAGES do
    local message = messageAt(meeting, position)
    if message then
      messages, bytes = messages + 1, bytes + (seat.lean and #message > LIMIT.unfoldedChars and FOLDED_BYTES or #message)
      if bytes > input.historyBytes and messages > 1 then break end
    end
    position = position - 1
  end
  return position
end

local function whyNoRoom(meeting, knocks)
  local knocking = redis.call('ZCARD', MEETING_KEY.door(meeting.id))
  if meeting.status == 'closed' then return 'closed' end
  if knocking + redis.call('HLEN', MEETING_KEY.roster(meeting.id)) >= LIMIT.seats then return 'too_many_seats' end
  if knocks and knocking >= LIMIT.knocking then return 'too_many_knocking' end
  if not hasRoom(meeting, 0, 0) then return 'log_full' end
  local guestJoins = not input.user and redis.call('GET', SHARD_KEY.guestJoins(input.code))
  if guestJoins and tonumber(guestJoins) >= LIMIT.guestJoinsPerMinute then return 'too_many_guests' end
end

local meeting = loadMeeting(input.meeting)
if not meeting then return refuse(input.code and 'no_link' or 'no_seat') end
if input.code and meeting.code ~= input.code then return refuse('no_link') end
if redis.call('EXISTS', SHARD_KEY.revoked(input.owner)) == 1 then return refuse('revoked') end

local resumedId = input.resume or (input.receipt and redis.call('HGET', MEETING_KEY.receipts(meeting.id), input.receipt))
local seat = resumedId and loadSeat(meeting, resumedId)
if resumedId and not (seat and (seat.owner == input.owner or (input.user and seat.user == input.user))) then
  return refuse('no_seat')
end
if seat and (seat.status == 'removed' or seat.status == 'denied') then return refuse('seat_' .. seat.status) end

-- Coming back takes the current link, and a repeated request brings nobody back.
local arrives = not seat or (not isPresent(seat) and input.resume ~= nil)
if arrives and not input.code then return refuse(seat.endedBy == 'revoked' and 'seat_revoked' or 'seat_left') end
if not input.name then input.name, input.nameKeys = seat.name, seat.nameKeys end
local holder = not seat and redis.call('HGET', MEETING_KEY.names(meeting.id), input.nameKeys[1])
local namesake = holder and loadSeat(meeting, holder).owner == input.owner and holder or nil
local knocks = meeting.private and meeting.creator ~= input.owner and not (seat and seat.wasSeated)
local obstacle = arrives and whyNoRoom(meeting, knocks)
if obstacle then return refuse(obstacle) end

if not seat then
  seat = newSeat(meeting, input.newSeat, input.owner, input.user)
  if input.receipt then redis.call('HSET', MEETING_KEY.receipts(meeting.id), input.receipt, seat.id) end
elseif seat.owner ~= input.owner and input.resume then
  if not arrives then detachSeat(meeting, seat, 'moved') end
  replaceWait(meeting, seat, nil)
  seat.owner = input.owner
  if not arrives then attachSeat(meeting, seat) end
end
if arrives then
  if not input.user then
    redis.call('INCR', SHARD_KEY.guestJoins(input.code))
    redis.call('PEXPIRE', SHARD_KEY.guestJoins(input.code), 60000, 'NX')
  end
  takeName(meeting, seat, input.name, input.nameKeys)
  redis.call('ZREM', MEETING_KEY.departed(meeting.id), seat.id)
  setSeatStatus(meeting, seat, knocks and 'knocking' or 'seated', knocks and 'knocked' or 'joined')
  attachSeat(meeting, seat)
  if not knocks and not seat.wasSeated then seat.wasSeated, seat.read = true, meeting.seq end
  seat.joinedAt, seat.endedBy = now, nil
end
if input.lean ~= nil then seat.lean = input.lean end
settleLean(seat, input.leanByDefault)
-- There is no history that a later view could leave out.
if seat.status == 'seated' and meeting.lastMessageSeq == 0 then seat.shown = seat.shown or 0 end
seat.seenAt = now
saveSeat(meeting, seat)
saveMeeting(meeting)

local seated = seat.status == 'seated'
local snapshot = snapshotOf(meeting, seat, seated and math.min(seat.read, beforeLatestMessages(meeting, seat)) or seat.read)
snapshot.seat, snapshot.namesake, snapshot.isJoin = seat.id, namesake, true
local entries = completeForRead(meeting, seat, snapshot)
if seated then
  snapshot.agenda, snapshot.outcome = agendaOf(meeting), outcomeOf(meeting)
  snapshot.earlier, snapshot.mentions = countMessages(meeting, 0, snapshot.from), unansweredMentions(meeting, seat, snapshot.from)
end
return reply(snapshot, entries)
