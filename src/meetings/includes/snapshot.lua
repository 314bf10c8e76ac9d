--#include meetings/includes/marks.lua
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
