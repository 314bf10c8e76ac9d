--#include prelude.lua

local function endTask(task, field, value)
  task[field], task.endedAt = value, now
  redis.call('HSET', KEY.tasks, task.id, cjson.encode(task))
end

-- A seat has one wait. Whoever held it hears that it is no longer theirs. The caller saves the seat.
local function passWait(seat, waitId, reason)
  local task = seat.wait and loadRecord(KEY.tasks, seat.wait)
  if task and not task.endedAt then endTask(task, 'cancelled', reason) end
  seat.wait = waitId
  redis.call('PUBLISH', MEETING, cjson.encode({ type = 'seat', seat = seat.id, wait = waitId }))
end
