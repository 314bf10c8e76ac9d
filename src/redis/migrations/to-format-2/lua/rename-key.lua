-- Renames a key within its cluster slot, with its expiry. A key that has the new name already stands.
-- Input:  KEYS[1] the old name; ARGV[1] the new one.
-- Output: nothing.
if redis.call('EXISTS', KEYS[1]) == 1 and redis.call('RENAMENX', KEYS[1], ARGV[1]) == 0 then
  redis.call('UNLINK', KEYS[1])
end
