local function sendersById()
  local senders = {}
  for from = 0, meeting.seq - 1, 1000 do
    for _, entry in ipairs(redis.call('LRANGE', newStream .. ':log', from, from + 999)) do
      local messageId, seatId = string.match(entry, '^{"type":"message","seq":%d+,"id":"([%w_]+)","at":%d+,"role":"agent","seat":"([%w_]+)"')
      if messageId then senders[messageId] = seatId end
    end
  end
  return senders
end

-- A send's receipt listed those who were not listening as "id name", and now has the names alone.
local function convertReceipts()
  local key = newMeeting .. ':receipts'
  local fields, senders = redis.call('HGETALL', key), nil
  for index = 1, #fields, 2 do
    local receipt = string.find(fields[index + 1], '"idle":[', 1, true) and cjson.decode(fields[index + 1])
    if receipt then
      -- The sender itself could be among them, and was left out of the answer.
      senders = senders or sendersById()
      receipt.notListening = {}
      for _, member in ipairs(receipt.idle) do
        local seatId, name = string.match(member, '^(%S+) (.*)$')
        if seatId ~= senders[receipt.id] then table.insert(receipt.notListening, name) end
      end
      receipt.idle = nil
      redis.call('HSET', key, fields[index], cjson.encode(receipt))
    end
  end
end
