-- Takes one step on an assignment. A repeated idempotency key takes none, and gets the assignment as it stands now.
-- Input:  meeting, assignment (its number), and either manager, or seat and owner, or task and owner;
--         action, text?, question? (the seq of the one that is answered); texts (those to return); receipt?, fingerprint?
-- Output: assignment, lean; obstacle, if that kept the step from being taken; rows: the messages that hold the texts
--#include meetings/includes/assignment-questions.lua
--#include meetings/includes/receipts.lua

local meeting, assignment, seat, unknown
if input.task then
  meeting, assignment, seat = loadAskedTask(input)
  if not meeting then return refuse('no_task') end
else
  meeting, seat, unknown = loadSpeaker(input)
  if not meeting then return refuse(unknown) end
  if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
  assignment = loadAssignment(meeting, input.assignment)
  if not assignment then return refuse('no_assignment') end
end

local actor, text = seat or THE_MANAGER, input.text
local isOwner = seat and assignment.owner and assignment.owner.id == seat.id

local function startWork()
  local leftMs = not assignment.atCeiling and assignment.leftMs
  changeStatus(meeting, assignment, 'working')
  if assignment.maxMinutes then
    setAssignmentTimer(meeting, assignment, now + (leftMs or math.ceil(assignment.maxMinutes * 60000)))
  end
end

local function unlessOwner()
  if not isOwner then return assignment.owner and 'owned_by_another' or 'unclaimed' end
end

local function unlessAsked()
  if assignment.status ~= 'input_required' then return 'no_question' end
  if input.question and input.question ~= assignment.texts.question then return 'other_question' end
  -- What comes through the task is the answer of the asker's person.
  if not seat or input.task then return end
  if isOwner then return 'own_question' end
  if seat.id ~= assignment.asker.id then return 'not_asker' end
end

-- For each action: what stands in its way, and what it does. One that `setsWorkGoing` waits for the end of a pause.
-- One that is `final` for its owner is taken even when the log is full, and one that is `free` spends no budget.
local STEPS = {
  claim = {
    setsWorkGoing = true, free = true,
    obstacle = function()
      if assignment.owner then return 'owned_by_another' end
      if assignment.to and assignment.to.id ~= seat.id then return 'offered' end
    end,
    take = function()
      assignment.owner = { id = seat.id, name = seat.name }
      startWork()
      recordChange(meeting, assignment, actor, { news = 'is claimed', text = text, wakes = {} })
      parkAtCeiling(meeting, assignment)
    end,
  },
  checkpoint = {
    free = true,
    obstacle = unlessOwner,
    take = function()
      recordChange(meeting, assignment, actor, { news = 'has a checkpoint', text = text, keptAs = 'checkpoint', wakes = {} })
      parkAtCeiling(meeting, assignment)
    end,
  },
  ask = {
    obstacle = function() return unlessOwner() or (assignment.status == 'input_required' and 'parked') end,
    take = function() parkAssignment(meeting, assignment, actor, text) end,
  },
  answer = {
    setsWorkGoing = not input.task,
    obstacle = unlessAsked,
    take = function()
      if not seat then renewBudget(meeting) end
      startWork()
      recordChange(meeting, assignment, actor, { news = 'has its answer', text = text, keptAs = 'answer', wakes = { assignment.owner } })
    end,
  },
  -- The asker's person closed the form without answering.
  dismiss = {
    free = true, final = true,
    obstacle = unlessAsked,
    take = function()
      assignment.dismissed = true
      putQuestionToManager(meeting, assignment)
      saveAssignment(meeting, assignment)
    end,
  },
  complete = {
    final = true,
    obstacle = unlessOwner,
    take = function() endAssignment(meeting, assignment, actor, 'completed', { news = 'is completed', text = text, wakes = {} }) end,
  },
  fail = {
    final = true,
    obstacle = unlessOwner,
    take = function() endAssignment(meeting, assignment, actor, 'failed', { news = 'has failed', text = text, wakes = {} }) end,
  },
  release = {
    final = true,
    obstacle = function()
      if seat then return unlessOwner() end
      if not (assignment.owner or assignment.to) then return 'unclaimed' end
    end,
    take = function()
      local why = seat and seat.name .. ' released it' or 'the manager took it from ' .. (assignment.owner or assignment.to).name
      reopenAssignment(meeting, assignment, actor, why, text)
    end,
  },
  cancel = {
    final = true, free = true,
    obstacle = function() end,
    take = function()
      local change = { news = 'is cancelled, so stop any work on it', text = text, wakes = { assignment.owner or assignment.to } }
      endAssignment(meeting, assignment, actor, 'cancelled', change)
    end,
  },
}

local function replyWithAssignment(obstacle)
  local messages = messagesWithTexts(meeting, assignment, input.texts)
  return reply({ assignment = assignment, lean = seat and seat.lean, obstacle = obstacle }, messages)
end

local receipt = input.receipt and loadReceipt(meeting, input.receipt)
if receipt then
  if receipt.fingerprint ~= input.fingerprint then return refuse('key_reused') end
  return replyWithAssignment()
end
local status, step = assignment.status, STEPS[input.action]
if status == 'cancelled' and input.action == 'cancel' then return replyWithAssignment() end
if status == 'completed' or status == 'failed' or status == 'cancelled' then return replyWithAssignment('ended') end
if isOwner and input.action == 'claim' then return replyWithAssignment() end
local obstacle = step.obstacle()
if obstacle then return replyWithAssignment(obstacle) end
if seat and step.setsWorkGoing and meeting.status == 'paused' then return refuse('paused_by_' .. meeting.pausedBy) end
if not step.final and not hasRoom(meeting, 2, #(text or '')) then return refuse('log_full') end

step.take()
if seat and not step.free then spendBudget(meeting) end
if seat and markSeen(seat) then saveSeat(meeting, seat) end
if input.receipt then saveReceipt(meeting, input.receipt, input.fingerprint, {}) end
saveMeeting(meeting)
return replyWithAssignment()
