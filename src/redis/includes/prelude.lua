-- The calling convention that every command shares (see commands.ts).
-- A command makes every check before its first write, so a refusal leaves nothing half-stored.
local SHARD = KEYS[1]
local input = cjson.decode(ARGV[1])
local now = tonumber(ARGV[2])
-- Text that no other call has, from which ids are made.
local nonce = ARGV[3]
-- From here on, ARGV holds strings that Lua passes along without decoding them.
local FIRST_RAW = 4

-- The streams that have deliveries due and no worker. The caller finds one for each.
local needingWorker = {}

local function reply(result, rows)
  return { cjson.encode(result), needingWorker, rows or {} }
end

local function refuse(reason)
  return reply({ refused = reason })
end

local function loadRecord(key, field)
  local record = redis.call('HGET', key, field)
  return record and cjson.decode(record)
end

local function saveRecord(key, field, record)
  redis.call('HSET', key, field, cjson.encode(record))
end
