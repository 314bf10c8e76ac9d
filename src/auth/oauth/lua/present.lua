-- Presents a link of a grant's chain: the code at depth 0, then each refresh token one deeper than the last.
-- Each link works once.
local grant, depth, now, raceMs = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local payload, lastDepth, lastAt = unpack(redis.call('HMGET', grant, 'payload', 'depth', 'presentedAt'))
if not payload then return 'revoked' end

lastDepth = tonumber(lastDepth) or -1
if depth > 0 and depth == lastDepth and now - tonumber(lastAt) < raceMs then return 'raced' end
if depth ~= lastDepth + 1 then return 'reused' end

redis.call('HSET', grant, 'depth', depth, 'presentedAt', ARGV[2])
redis.call('PERSIST', grant)
return 'fresh'
