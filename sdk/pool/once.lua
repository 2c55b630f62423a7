-- Makes a write take effect once, however often and however late its copies arrive.
-- KEYS[1]: the write's receipt, which holds its outcome.
-- ARGV[1]: when the receipt expires, in milliseconds of this server's clock.
-- ARGV[2]: the receipt of a write that must come first, or ''.

-- Returns what apply(milliseconds, microseconds) returned: a string, or nil and an error reply.
local function once(apply)
  local outcome = redis.call('GET', KEYS[1])
  if not outcome then
    local time = redis.call('TIME')
    local micros = time[1] * 1000000 + time[2]
    local millis = (micros - micros % 1000) / 1000
    -- The write expires before its receipt does, so a missing receipt means that it is new.
    if millis + 2000 >= tonumber(ARGV[1]) then
      return nil, redis.error_reply(string.format('LATE %d', micros))
    end
    if ARGV[2] ~= '' and redis.call('EXISTS', ARGV[2]) == 0 then
      return nil, redis.error_reply('EARLY an earlier write has yet to arrive')
    end
    outcome = apply(millis, micros)
  end
  -- A resend writes the receipt again, or Valkey's WAIT would have nothing to confirm.
  redis.call('SET', KEYS[1], outcome, 'PXAT', ARGV[1])
  return outcome
end
