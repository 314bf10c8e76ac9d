--#include meetings/includes/listening.lua
--#include meetings/includes/notes.lua
--#include meetings/includes/others-page.lua
--#include meetings/includes/seat.lua

-- For each rule, the tag of what it counts although an assignment's task tells the seat. `relevant` counts none of that.
local TOLD_BY_TASK = { all = TAG.inTask, mentions = TAG.mentionInTask }

-- Whether anything after `from` ends the seat's wait. What an assignment's task has told it does not.
local function hasNewsForWait(meeting, seat, from, only)
  local count = countNews(meeting, seat.id, from, only)
  if count == 0 or not meeting.assigned or not TOLD_BY_TASK[only] then return count > 0 end
  return count > countMarks(meeting, seatTag(TOLD_BY_TASK[only], seat.id), from, meeting.lastMessageSeq)
end

-- Where a seat stands at position `from` (see `Snapshot` in waiting/snapshot.ts). `ready` means that a wait has its answer.
local function snapshotOf(meeting, seat, from, only)
  only = wakeRuleOf(seat, only)
  local snapshot = {
    title = meeting.title, meetingStatus = meeting.status, seatStatus = seat.status, name = seat.name,
    endedBy = seat.endedBy, wait = seat.wait, lean = seat.lean, only = only, from = from, read = seat.read,
    quietSince = math.max(meeting.lastMessageAt, seat.joinedAt), ready = meeting.status == 'closed' or not isPresent(seat),
  }
  if seat.status == 'seated' then
    snapshot.head, snapshot.justAdmitted = meeting.seq, from < (seat.admittedAt or 0) or nil
    snapshot.ready = snapshot.ready or snapshot.justAdmitted or hasNewsForWait(meeting, seat, from, only)
  end
  return snapshot
end

-- Adds what a view needs besides its messages.
local function addSurroundings(meeting, seat, snapshot)
  if snapshot.seatStatus ~= 'seated' then return end
  if not seat.lean or snapshot.isJoin or snapshot.from < (meeting.rosterSeq or 0) then
    snapshot.roster = redis.call('HGETALL', MEETING_KEY.roster(meeting.id))
    snapshot.notListening = seatsNotListening(meeting)
  end
  snapshot.rosterSeq, snapshot.labelSeq, snapshot.alone = meeting.rosterSeq, meeting.labelSeq, meeting.alone
  snapshot.notesChanged = not snapshot.isJoin and unseenNotesChange(meeting, seat, snapshot.from) or nil
  snapshot.shown, snapshot.gap = seat.shown, seat.gap
  snapshot.lastMessage = meeting.lastMessageSeq
  if snapshot.justAdmitted then snapshot.agenda, snapshot.earlier = agendaOf(meeting), countMessages(meeting, 0, snapshot.from) end
end

-- Completes a snapshot for a join or a read, and returns its first page of entries.
local function completeForRead(meeting, seat, snapshot)
  if snapshot.seatStatus ~= 'seated' then return {} end
  addSurroundings(meeting, seat, snapshot)
  snapshot.wokenBy = wokenBy(meeting, seat)
  local entries = readPage(loadStream(meeting.id), snapshot.from, meeting.lastMessageSeq)
  snapshot.through = snapshot.from + #entries
  return entries
end

-- The same for a wait, which has entries only once it is ready, and leaves out the seat's own.
local function completeForWait(meeting, seat, snapshot)
  if snapshot.seatStatus ~= 'seated' or not snapshot.ready then return {} end
  addSurroundings(meeting, seat, snapshot)
  local entries, through = readOthersPage(meeting, seat.id, snapshot.from, meeting.lastMessageSeq)
  snapshot.through = through
  return entries
end
