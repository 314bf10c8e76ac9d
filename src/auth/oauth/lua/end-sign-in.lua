-- Ends one sign-in of a grant. KEYS[1]: the grant. ARGV[1]: the sign-in's suffix.
-- Returns 'ended', or 'last' without changing anything when no other has been redeemed: the caller revokes the grant.
local grant, ownField = KEYS[1], 'depth' .. ARGV[1]
if redis.call('HEXISTS', grant, ownField) == 0 then return 'ended' end

for _, field in ipairs(redis.call('HKEYS', grant)) do
  if field ~= ownField and field:match('^depth') and tonumber(redis.call('HGET', grant, field)) >= 0 then
    redis.call('HDEL', grant, ownField, 'presentedAt' .. ARGV[1])
    return 'ended'
  end
end
return 'last'
