--#include snapshot.lua
--#include wait.lua

local _, seat = loadOwnSeat()
if not seat then return refuse('no_seat') end

local task = args.task
task.owner, task.createdAt = args.owner, now
redis.call('HSET', KEY.tasks, task.id, cjson.encode(task))
passWait(seat, task.id, 'replaced')
table.insert(seat.tasks, task.id)
-- One more than the ended ones that a seat keeps: this one is still working.
if #seat.tasks > LIMIT.tasksPerSeat + 1 then redis.call('HDEL', KEY.tasks, table.remove(seat.tasks, 1)) end
markListening(seat, 'task')
saveSeat(seat)
return reply({ task = task })
