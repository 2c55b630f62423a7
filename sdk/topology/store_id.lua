-- Names the store behind a front, giving it the name ARGV[1] if it has none, and reads its clock.
-- KEYS: the store's id.
local id = redis.call('GET', KEYS[1])
if not id then
  id = ARGV[1]
  redis.call('SET', KEYS[1], id)
end
local time = redis.call('TIME')
return {id, time[1] * 1000000 + time[2]}
