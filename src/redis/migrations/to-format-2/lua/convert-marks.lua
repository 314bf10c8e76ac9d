local ANNOUNCED_CHANGES = { joined = true, left = true, removed = true }

-- Format 2 also marks the comings and goings that are events, so that it can count a subscription's backlog of them.
local function convertMarks()
  local marks = newMeeting .. ':marks'
  for _, mark in ipairs(redis.call('ZRANGE', marks, '(p:', '(p;', 'BYLEX')) do
    local seq = string.sub(mark, -8)
    local entry = cjson.decode(redis.call('LINDEX', newStream .. ':log', tonumber(seq) - 1))
    if ANNOUNCED_CHANGES[entry.change] then
      redis.call('ZADD', marks, 0, 'c:' .. seq, 0, 'j' .. string.sub(entry.seat, -8) .. ':' .. seq)
    end
  end
end
