--#include prelude.lua

local meeting, seat
if args.manager then meeting = loadManaged() else meeting, seat = loadOwnSeat() end
if not meeting then return refuse(args.manager and 'no_meeting' or 'no_seat') end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
return reply({}, redis.call('ZRANGE', KEY.roster, 0, -1))
