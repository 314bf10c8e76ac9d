--#include seat.lua

local _, seat = loadOwnSeat()
if not seat then return refuse('no_task') end
table.insert(seat.answered, args.question)
if #seat.answered > 2 * LIMIT.knocking then table.remove(seat.answered, 1) end
saveSeat(seat)
redis.call('PUBLISH', MEETING, cjson.encode({ type = 'seat', seat = seat.id }))
return reply({})
