--#include wait.lua
--#include own-task.lua

-- The first ending stands, so every process gives the same answer.
local task = loadOwnTask()
if not task then return refuse('no_task') end
if task.endedAt then return reply({ task = task }) end

if args.answer then
  endTask(task, 'answer', args.answer)
else
  endTask(task, 'cancelled', 'requested')
  redis.call('PUBLISH', MEETING, cjson.encode({ type = 'seat', seat = args.seat }))
end
return reply({ task = task })
