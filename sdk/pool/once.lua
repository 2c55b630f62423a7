-- Makes a write take effect once, however often and however late its copies arrive.
-- KEYS[1]: the write's receipt, which holds its outcome.
-- ARGV[1]: when the receipt expires, in milliseconds of this server's clock.
-- ARGV[2]: the receipt of a write that must come first, or ''.

-- Returns the string that apply(milliseconds now) returned, or nil and an error reply.
local function once(apply)
  local call, receipt, expiry = redis.call, KEYS[1], ARGV[1]
  if ARGV[2] ~= '' and call('EXISTS', ARGV[2]) == 0 then
    return nil, redis.error_reply('EARLY an earlier write has yet to arrive')
  end
  -- One call both looks for the receipt and stores the usual outcome.
  local outcome = call('SET', receipt, '1', 'NX', 'GET', 'PXAT', expiry)
  if not outcome then
    -- The write expires before its receipt does, so a missing receipt means that it is new.
    local life = call('PTTL', receipt)
    if life <= 2000 then
      call('UNLINK', receipt)
      local time = call('TIME')
      return nil, redis.error_reply(string.format('LATE %d', time[1] * 1000000 + time[2]))
    end
    local applied
    applied, outcome = pcall(apply, expiry - life)
    if not applied then
      call('UNLINK', receipt)
      return nil, type(outcome) == 'table' and outcome or redis.error_reply(outcome)
    end
    if outcome == '1' then return outcome end
  end
  -- A resend writes the receipt again, or Valkey's WAIT would have nothing to confirm.
  call('SET', receipt, outcome, 'PXAT', expiry)
  return outcome
end
