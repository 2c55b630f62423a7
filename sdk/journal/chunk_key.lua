-- Returns the key of the chunk set. It is written each time, so that the copies confirm it.
-- KEYS: where it is kept. ARGV[1]: the key, if there is none yet.
local key = redis.call('GET', KEYS[1]) or ARGV[1]
redis.call('SET', KEYS[1], key)
return key
