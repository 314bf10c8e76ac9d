-- Gives a present seat other keys for its name.
-- Input:  KEYS[1] the meeting's names; ARGV the key of its seats, the seat's id and the two name keys.
-- Output: nothing
local names, seats, seatId = KEYS[1], ARGV[1], ARGV[2]
local seat = cjson.decode(redis.call('HGET', seats, seatId))
redis.call('HDEL', names, unpack(seat.nameKeys))
seat.nameKeys = { ARGV[3], ARGV[4] }
redis.call('HSET', names, ARGV[3], seatId, ARGV[4], seatId)
redis.call('HSET', seats, seatId, cjson.encode(seat))
