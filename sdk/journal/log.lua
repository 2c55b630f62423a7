-- The position of the log's last entry. The clock remembers it, so that its loss is noticed.
local function tailOf(clock, log)
  local tail = redis.call('HGET', clock, 'tail')
  if tail then return tail end
  local last = redis.call('XREVRANGE', log, '+', '-', 'COUNT', '1')[1]
  return last and last[1] .. '/' .. last[2][4] or '0-0/'
end

-- Drops old log entries and at most `most` old cutoffs, so that no call takes long.
-- The two ages are in microseconds.
local function prune(clock, log, cutoffs, stamp, log_age, cutoff_age, most)
  redis.call('XTRIM', log, 'MINID', '~', string.format('%d', stamp - log_age))
  local old = redis.call('ZCOUNT', cutoffs, '-inf', string.format('%d', stamp - cutoff_age))
  if old == 0 then return end
  local last = string.format('%d', math.min(old, most) - 1)
  local forgotten = tonumber(redis.call('ZRANGE', cutoffs, last, last, 'WITHSCORES')[2])
  redis.call('HSET', clock, 'forgotten', string.format('%d', forgotten))
  redis.call('ZREMRANGEBYRANK', cutoffs, '0', last)
end
