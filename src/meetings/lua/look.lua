--#include snapshot.lua
--#include read-position.lua
--#include wait.lua

local meeting, seat = loadOwnSeat()
if not seat then return refuse('no_seat') end
local seated = seat.status == 'seated'
if seated and args.after and args.after > meeting.seq then return refuse(args.want == 'entries' and 'cursor_beyond_log' or 'beyond_log') end

local changed = false
if args.stream and seated and (seat.streams[args.stream.id] or 0) < args.stream.renewBefore then
  if not seat.streams[args.stream.id] and not hasRoomToListen(seat) then return refuse('too_many_subscriptions') end
  seat.streams[args.stream.id], changed = args.stream.lapsesAt, true
end
if args.acknowledge and args.after then changed = advanceRead(meeting, seat, args.after) or changed end
if args.claim and isPresent(seat) then
  passWait(seat, args.claim, 'replaced')
  changed = true
end
if args.listen then changed = markListening(seat, args.listen) or changed end
if args.acknowledge then changed = markSeen(seat) or changed end
if changed then saveSeat(seat) end

local from = args.after or (args.want == 'entries' and meeting.seq) or positionBeforeRecentReads(seat)
return reply(snapshot(meeting, seat, from, args.only, args.want))
