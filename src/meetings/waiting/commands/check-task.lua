-- Reads a task, and while it is working looks for its answer and for questions to put to the person.
-- Input:  meeting, seat, owner, task
-- Output: working, if there is nothing to tell; or else the task, with sharedPart? if it has ended, and otherwise with
--         a snapshot and questions; rows: the first entries, if it is ready
--#include meetings/includes/snapshot.lua
--#include meetings/includes/tasks.lua

-- What the manager could decide through this task, less what the seat has answered already.
local function questionsFor(meeting, seat)
  local questions, answered = {}, {}
  for _, key in ipairs(seat.answered) do answered[key] = true end
  local function ask(key, question)
    if not answered[key] then questions[key] = question end
  end
  if meeting.pausedBy == 'budget' then ask('budget-' .. meeting.pausedAt, { kind = 'budget' }) end
  local door = redis.call('ZRANGE', MEETING_KEY.door(meeting.id), 0, -1, 'WITHSCORES')
  for index = 1, #door, 2 do
    ask('knock-' .. door[index + 1], { kind = 'knock', seat = door[index], name = loadSeat(meeting, door[index]).name })
  end
  return questions
end

local meeting, task = loadOwnTask(input)
if not task then return refuse('no_task') end
if task.endedAt then return replyWithEndedTask(meeting, task) end

local seat = loadSeat(meeting, input.seat)
if seat.owner ~= input.owner then return refuse('no_task') end
markWaiting(meeting, seat, 'task')
local snapshot = snapshotOf(meeting, seat, task.after, task.only)
local mayAsk = task.canAsk and meeting.askMyAgents and seat.user == meeting.manager and seat.status == 'seated'
local questions = mayAsk and questionsFor(meeting, seat) or {}
if not snapshot.ready and not next(questions) then
  return reply({ working = { createdAt = task.createdAt, quietSince = snapshot.quietSince } })
end

-- Included here, since Redis makes a script's functions anew on each call, and most calls have ended above.
--#include meetings/includes/view.lua
local entries = completeForWait(meeting, seat, snapshot)
return reply({ task = task, snapshot = snapshot, questions = questions }, entries)
