-- Decides whether a code or refresh token may be used, and stores how deep that takes its sign-in.
-- Input:  KEYS[1] the grant; ARGV the sign-in's suffix, the secret's depth, when the refresh token was first used (or ''),
--         the time, and the period in ms for which a refresh may be repeated.
-- Output: 'accepted', 'reused', 'ended' (this sign-in is gone) or 'revoked' (the whole grant is).
--
-- The code has depth 0. A sign-in stores the depth that it has reached and when, and issues tokens one deeper. It goes
-- at most one deeper in each period, so all the tokens that a burst of refreshes returns are equally good.
local grant, depthField, timeField = KEYS[1], 'depth' .. ARGV[1], 'presentedAt' .. ARGV[1]
local depth, firstUsedAt, now, repeatMs = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local payload, reached, reachedAt = unpack(redis.call('HMGET', grant, 'payload', depthField, timeField))
if not payload then return 'revoked' end
if not reached then return 'ended' end
reached = tonumber(reached)

if firstUsedAt then return now - firstUsedAt < repeatMs and 'accepted' or 'reused' end
if depth > 0 and depth >= reached and now - tonumber(reachedAt) < repeatMs then return 'accepted' end
if depth ~= reached + 1 then return 'reused' end

redis.call('HSET', grant, depthField, depth, timeField, ARGV[4])
redis.call('PERSIST', grant)
return 'accepted'
