-- Ends one sign-in of a grant, unless no other has been redeemed. Then it is for the caller to revoke the grant.
-- Input:  KEYS[1] the grant; ARGV[1] the sign-in's suffix.
-- Output: 'ended', also if it was gone already, or 'last' with nothing changed.
local grant, ownField = KEYS[1], 'depth' .. ARGV[1]
if redis.call('HEXISTS', grant, ownField) == 0 then return 'ended' end

for _, field in ipairs(redis.call('HKEYS', grant)) do
  if field ~= ownField and field:match('^depth') and tonumber(redis.call('HGET', grant, field)) >= 0 then
    redis.call('HDEL', grant, ownField, 'presentedAt' .. ARGV[1])
    return 'ended'
  end
end
return 'last'
