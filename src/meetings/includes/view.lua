--#include meetings/includes/listening.lua
--#include meetings/includes/notes.lua
--#include meetings/includes/others-page.lua
--#include meetings/includes/snapshot.lua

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
