--#include snapshot.lua
--#include own-task.lua

-- What the manager could decide through this task, less what the seat has answered already.
local function questionsFor(meeting, seat)
  local questions, answered = {}, {}
  for _, key in ipairs(seat.answered) do answered[key] = true end
  local function ask(key, question)
    if not answered[key] then questions[key] = question end
  end
  if meeting.pausedBy == 'budget' then ask('budget-' .. meeting.pausedAt, { kind = 'budget' }) end
  local door = redis.call('ZRANGE', KEY.door, 0, -1, 'WITHSCORES')
  for index = 1, #door, 2 do
    ask('knock-' .. door[index + 1], { kind = 'knock', seat = door[index], name = loadRecord(KEY.seats, door[index]).name })
  end
  return questions
end

local task = loadOwnTask()
if not task then return refuse('no_task') end
if task.endedAt then return reply({ task = task }) end

local meeting, seat = loadOwnSeat()
if not seat then return refuse('no_task') end
if markListening(seat, 'task') then saveSeat(seat) end
local result, entries = snapshot(meeting, seat, task.after, task.only, 'answer')
local mayAsk = task.canAsk and meeting.askMyAgents and seat.user == meeting.manager and seat.status == 'seated'
return reply({ task = task, snapshot = result, questions = mayAsk and questionsFor(meeting, seat) or nil }, entries)
