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
