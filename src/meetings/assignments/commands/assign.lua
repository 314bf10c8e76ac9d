-- Stores an assignment and tells of it. A repeated idempotency key gets the first assignment, as it stands now.
-- Input:  meeting, and either manager or seat, owner and taskPrefix; title, text?, toKeys? (of a name), maxMinutes?,
--         watchedUntil? and showsForms? (for a client that will poll its task); receipt? and fingerprint?
-- Output: assignment; or names, those of the seats, if nobody has the name in toKeys
--#include meetings/includes/assignment-changes.lua
--#include meetings/includes/receipts.lua

-- What an assignment's record takes beside its title, counted against the meeting's limit.
local ASSIGNMENT_BYTES = 800

local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end

local receipt = input.receipt and loadReceipt(meeting, input.receipt)
if receipt and receipt.fingerprint ~= input.fingerprint then return refuse('key_reused') end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if receipt then return reply({ assignment = loadAssignment(meeting, receipt.assignment) }) end
if meeting.status == 'closed' then return refuse('closed') end
if seat and meeting.status == 'paused' then return refuse('paused_by_' .. meeting.pausedBy) end
if redis.call('ZCARD', MEETING_KEY.unfinished(meeting.id)) >= LIMIT.unfinishedAssignments then
  return refuse('too_many_assignments')
end
local bytes = ASSIGNMENT_BYTES + #input.title
if not hasRoom(meeting, 2, bytes + #(input.text or '')) then return refuse('log_full') end

local to
if input.toKeys then
  local holders = redis.call('HMGET', MEETING_KEY.names(meeting.id), unpack(input.toKeys))
  to = stillSeated(meeting, { id = holders[1] or holders[2] })
  if not to then return reply({ names = redis.call('HVALS', MEETING_KEY.roster(meeting.id)) }) end
end

local number = (meeting.assigned or 0) + 1
local assignment = {
  number = number, taskId = seat and input.taskPrefix .. number, title = input.title, status = 'open', to = to,
  asker = seat and { id = seat.id, name = seat.name } or THE_MANAGER, maxMinutes = input.maxMinutes, texts = {},
  watchedUntil = input.watchedUntil, showsForms = input.showsForms, createdAt = now,
}
meeting.assigned, meeting.bytes = number, meeting.bytes + bytes
redis.call('ZADD', MEETING_KEY.unfinished(meeting.id), number, number)

if not seat then renewBudget(meeting) end
recordChange(meeting, assignment, seat or THE_MANAGER, {
  news = 'is open for ' .. (to and to.name or 'anyone') .. ' to claim', text = input.text, keptAs = 'text', wakes = to and { to },
})
if seat then spendBudget(meeting) end
if input.receipt then saveReceipt(meeting, input.receipt, input.fingerprint, { assignment = number }) end
saveMeeting(meeting)
return reply({ assignment = assignment })
