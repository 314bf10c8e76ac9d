-- Gives each present seat a follower, which takes over how the seat listens. Returns the seats' names by id.
local function convertSeats()
  local names = {}
  rewriteRecords(newMeeting .. ':seats', function(seat)
    names[seat.id] = seat.name
    if seat.status == 'seated' or seat.status == 'knocking' then
      redis.call('HSET', newStream .. ':followers', seat.id, cjson.encode({
        id = seat.id, name = seat.name, owner = seat.owner, admitted = seat.status == 'seated', seenAt = seat.seenAt,
        account = seat.user or ('guests of ' .. meeting.manager), guest = not seat.user,
        lanes = seat.lanes, pushes = {}, pull = seat.pullUntil and { kind = seat.pull, lapsesAt = seat.pullUntil },
      }))
      local listeningUntil = redis.call('ZSCORE', oldMeeting .. ':roster', seat.id .. ' ' .. seat.name)
      redis.call('ZADD', newStream .. ':listening', listeningUntil or 0, seat.id)
      if seat.status == 'seated' then redis.call('HSET', newMeeting .. ':roster', seat.id, seat.name) end
      seat.endedBy = nil
    end
    seat.lean, seat.shown = false, seat.read
    seat.lanes, seat.streams, seat.pull, seat.pullUntil = nil, nil, nil, nil
  end)
  redis.call('DEL', oldMeeting .. ':roster')
  return names
end
