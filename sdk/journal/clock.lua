-- The one clock: each stamp is later than the last, and otherwise the server's time.
local function nextStamp(clock)
  local time = redis.call('TIME')
  local micros = time[1] * 1000000 + time[2]
  local stamp = math.max(micros, (tonumber(redis.call('HGET', clock, 'stamp')) or 0) + 1)
  redis.call('HSET', clock, 'stamp', string.format('%d', stamp))
  return stamp
end
