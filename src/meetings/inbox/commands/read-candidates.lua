-- Forgets the seats that were found to have nothing unread, and reads on through those that may have, latest first.
-- A seat that has had another entry since it was read stays.
-- Input:  stream, rule, forget: [{ seat, seq }], below? (a seq), count
-- Output: head; rows: seat ids alternating with their seqs
--#include meetings/includes/inbox.lua

local stream, key = loadStream(input.stream), candidatesKey(input.stream, input.rule)
for _, candidate in ipairs(input.forget) do
  if tonumber(redis.call('ZSCORE', key, candidate.seat)) == candidate.seq then redis.call('ZREM', key, candidate.seat) end
end
local below = input.below and '(' .. input.below or '+inf'
local rows = redis.call('ZRANGE', key, below, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, input.count, 'WITHSCORES')
return reply({ head = stream and headOf(stream) or 0 }, rows)
