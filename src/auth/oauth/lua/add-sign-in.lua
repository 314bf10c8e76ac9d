-- Adds a sign-in whose code has yet to be redeemed. It drops those that have lapsed and, for room, those that end first.
-- Input:  KEYS[1] the grant; ARGV the sign-in's suffix ('' makes the grant), the grant's payload, the time, the ms that a
--         code may go unredeemed, the ms that a refresh token lasts, and the most sign-ins that a grant keeps.
-- Output: nothing.
local grant, suffix, payload, now = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local unredeemedMs, refreshMs, most = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local exists = redis.call('EXISTS', grant) == 1
-- A grant that has just been revoked stays revoked.
if not exists and suffix ~= '' then return end

local signIns = {}
for _, field in ipairs(redis.call('HKEYS', grant)) do
  local other = field:match('^depth(.*)')
  if other then
    local depth, at = unpack(redis.call('HMGET', grant, field, 'presentedAt' .. other))
    signIns[#signIns + 1] = { suffix = other, endsAt = tonumber(at) + (tonumber(depth) < 0 and unredeemedMs or refreshMs) }
  end
end
table.sort(signIns, function(a, b) return a.endsAt > b.endsAt end)
for rank, signIn in ipairs(signIns) do
  if rank >= most or signIn.endsAt < now then redis.call('HDEL', grant, 'depth' .. signIn.suffix, 'presentedAt' .. signIn.suffix) end
end

redis.call('HSET', grant, 'payload', payload)
redis.call('HSETNX', grant, 'depth' .. suffix, -1)
redis.call('HSETNX', grant, 'presentedAt' .. suffix, ARGV[3])
-- A grant expires until its first code is redeemed.
if not exists or redis.call('PTTL', grant) > 0 then redis.call('PEXPIRE', grant, unredeemedMs) end
