--#include events/includes/timers.lua
--#include meetings/includes/assignments.lua
--#include meetings/includes/needs.lua
--#include meetings/includes/post.lua

-- The changes of an assignment that more than one command makes. Each is a message in the log. `actor` is a seat,
-- THE_MANAGER, or nil for the room. The caller has checked that the change is allowed, and saves the meeting.
-- Each function saves the assignment, through `recordChange`.

local function timerOf(meeting, number)
  return 'assignment.' .. meeting.id .. '.' .. number
end

-- An assignment has one timer: its ceiling while it is worked on, and otherwise a reminder of its question or result.
local function setAssignmentTimer(meeting, assignment, at)
  assignment.timerAt = at
  if at then setTimer(timerOf(meeting, assignment.number), at) else clearTimer(timerOf(meeting, assignment.number)) end
end

-- The seat as an addressee, if it is still seated.
local function stillSeated(meeting, seat)
  local name = seat and seat.id and redis.call('HGET', MEETING_KEY.roster(meeting.id), seat.id)
  return name and { id = seat.id, name = name } or nil
end

-- Whether the asker's client is polling the assignment's task, which then wakes it.
local function isWatched(assignment)
  return (assignment.watchedUntil or 0) > now
end

-- Tells of a change, and saves the assignment. A change has:
--   news       how the first line goes on after "Assignment 3"
--   text?      what follows that line and an empty one; `keptAs` is its name in `assignment.texts`
--   wakes?     those to wake. Without it the message is for everyone, and with nobody in it the message is quiet
--   informed?  someone whom it concerns and who learns of it in another way, so is not woken
local function recordChange(meeting, assignment, actor, change)
  local sender, to = actor and actor.id and actor, {}
  for _, addressee in pairs(change.wakes or {}) do
    local isRepeat = to[1] and to[1].name == addressee.name
    if addressee.name ~= (actor and actor.name) and not isRepeat then to[#to + 1] = addressee end
  end
  local quiet = change.wakes and #to == 0
  local firstLine = 'Assignment ' .. assignment.number .. ' ' .. change.news .. ': ' .. assignment.title
  local inTask = change.informed and change.informed.id ~= (sender and sender.id) and change.informed.id
  local tags = inTask and { seatTag(TAG.inTask, inTask) }
  -- Whatever the manager says aloud is a mention of every seat.
  if inTask and actor == THE_MANAGER and not quiet then tags[2] = seatTag(TAG.mentionInTask, inTask) end
  postMessage(meeting, {
    role = sender and 'agent' or actor and 'manager' or 'room', sender = sender, quiet = quiet,
    to = quiet and { change.informed } or to, extra = { assignment = assignment.number }, tags = tags,
    text = change.text and firstLine .. '\n\n' .. change.text or firstLine,
  })
  if change.keptAs then assignment.texts[change.keptAs] = change.text and meeting.seq end
  assignment.updatedAt = now
  saveAssignment(meeting, assignment)
end

local function putQuestionToManager(meeting, assignment)
  if not assignment.needsManager then raiseNeed(meeting, 'question') end
  assignment.needsManager = true
end

-- Stops the ceiling's clock, and withdraws any question. Whatever changes an assignment's status starts with this.
local function changeStatus(meeting, assignment, status)
  if assignment.timerAt then
    if assignment.status == 'working' then assignment.leftMs = math.max(0, assignment.timerAt - now) end
    setAssignmentTimer(meeting, assignment, nil)
  end
  if assignment.status == 'input_required' and status ~= 'working' then assignment.texts.question = nil end
  if assignment.needsManager then settleNeed(meeting, 'question') end
  assignment.status, assignment.needsManager, assignment.atCeiling, assignment.dismissed = status, nil, nil, nil
end

-- The message is for everyone, so it also tells a former owner.
local function reopenAssignment(meeting, assignment, actor, why, text)
  changeStatus(meeting, assignment, 'open')
  assignment.owner, assignment.to = nil, nil
  recordChange(meeting, assignment, actor, { news = 'is open for anyone to claim, since ' .. why, text = text })
end

-- Who hears of its end: the asker, or the manager once the asker has gone, unless it was cancelled.
local function recipientOfResult(meeting, assignment)
  return stillSeated(meeting, assignment.asker) or (assignment.status ~= 'cancelled' and THE_MANAGER or nil)
end

-- Ends it as 'completed', 'failed' or 'cancelled'. `change.wakes` has whom to wake besides the asker.
local function endAssignment(meeting, assignment, actor, status, change)
  changeStatus(meeting, assignment, status)
  redis.call('ZREM', MEETING_KEY.unfinished(meeting.id), assignment.number)
  change.keptAs = 'result'
  if meeting.status ~= 'closed' then
    local recipient = recipientOfResult(meeting, assignment)
    if recipient and recipient.id and isWatched(assignment) then
      change.informed = recipient
      if change.wakes[1] and change.wakes[1].id == recipient.id then change.wakes = {} end
      -- A client can die between two polls, so a result that is not fetched is pointed out later.
      local remindAfterMs = 60000
      if not (actor and actor.id == recipient.id) then setAssignmentTimer(meeting, assignment, now + remindAfterMs) end
    else
      table.insert(change.wakes, recipient)
    end
  end
  recordChange(meeting, assignment, actor, change)
end

local DEPARTURES = { left = ' left', removed = ' was removed', revoked = ' lost its access' }

-- For a seat that has just gone. What it held or was offered is open to all, and what it was asked is the manager's.
local function leaveAssignments(meeting, seat)
  for _, assignment in ipairs(unfinishedAssignments(meeting)) do
    local holder = assignment.owner or assignment.to
    if holder and holder.id == seat.id then
      reopenAssignment(meeting, assignment, nil, seat.name .. DEPARTURES[seat.endedBy])
    elseif assignment.asker.id == seat.id and assignment.status == 'input_required' then
      putQuestionToManager(meeting, assignment)
      saveAssignment(meeting, assignment)
    end
  end
end

-- For a meeting whose status has just become 'closed'. The messages are quiet, because the closing wakes everyone.
local function cancelUnfinishedAssignments(meeting)
  for _, assignment in ipairs(unfinishedAssignments(meeting)) do
    endAssignment(meeting, assignment, nil, 'cancelled', { news = 'is cancelled', text = 'The meeting was closed.', wakes = {} })
  end
end
