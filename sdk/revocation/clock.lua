-- The one clock: each stamp is later than the last, and otherwise the server's time.
local function nextStamp(clock, micros)
  if not micros then
    local time = redis.call('TIME')
    micros = time[1] * 1000000 + time[2]
  end
  local stamp = math.max(micros, (tonumber(redis.call('HGET', clock, 'stamp')) or 0) + 1)
  redis.call('HSET', clock, 'stamp', string.format('%d', stamp))
  return stamp
end
