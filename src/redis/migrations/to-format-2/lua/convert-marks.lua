local ANNOUNCED_CHANGES = { joined = true, left = true, removed = true }

-- Format 2 also marks the comings and goings that are events, so that it can count a subscription's backlog of them.
local function markChanges(marks)
  for _, mark in ipairs(redis.call('ZRANGE', marks, '(p:', '(p;', 'BYLEX')) do
    local seq = string.sub(mark, -8)
    local entry = cjson.decode(redis.call('LINDEX', newStream .. ':log', tonumber(seq) - 1))
    if ANNOUNCED_CHANGES[entry.change] then
      redis.call('ZADD', marks, 0, 'c:' .. seq, 0, 'j' .. string.sub(entry.seat, -8) .. ':' .. seq)
    end
  end
end

-- It marks a message that names someone, too, so that it can count what is relevant to a seat.
local function markAddressed(marks, entry)
  local function mark(tag, seatId)
    redis.call('ZADD', marks, 0, string.format('%s%s:%08d', tag, string.sub(seatId or '', -8), entry.seq))
  end
  local namesAnother = false
  for _, name in ipairs(entry.to) do
    if name == 'manager' and entry.seat then
      namesAnother = true
      mark('m')
    end
  end
  if entry.addressed == 'all' then return end
  for _, seatId in ipairs(entry.addressed) do
    if seatId ~= entry.seat then namesAnother = true end
    if not entry.seat then
      mark('t', seatId)
      mark('o', seatId)
    end
  end
  if not namesAnother then return end
  mark('n')
  if entry.seat then mark('w', entry.seat) end
end

local function convertMarks()
  local marks, log = newMeeting .. ':marks', newStream .. ':log'
  markChanges(marks)
  for first = 0, redis.call('LLEN', log) - 1, 500 do
    for _, json in ipairs(redis.call('LRANGE', log, first, first + 499)) do
      local addressing = string.find(json, '"to":["', 1, true)
      if addressing then
        -- The text is left out, because Lua's JSON refuses half of a surrogate pair.
        local entry = cjson.decode('{' .. string.sub(json, addressing))
        entry.seq, entry.seat = tonumber(string.match(json, '"seq":(%d+)')), string.match(json, '"seat":"([^"]+)"')
        markAddressed(marks, entry)
      end
    end
  end
end
