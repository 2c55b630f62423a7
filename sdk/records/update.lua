-- Changes one record, and keeps the user's list of services in step with it.
-- KEYS[2]: the record. KEYS[3]: the services, each scored with a time by which it has expired.
-- ARGV[3]: the service. ARGV[4]: the TTL in milliseconds, '0' for none, or '' to leave it.
-- ARGV[5]: a letter for each step, conditions first. The steps' arguments follow.
--   R the record exists   P key is present   A key is absent   V key holds value
--   s set key to value    d delete key       x delete the record   g (after R) return key's value
-- Returns '1', or '0' if a condition failed; or what 'g' asks for.
local outcome, refusal = once(function(millis)
  local call, record, services, steps = redis.call, KEYS[2], KEYS[3], ARGV[5]
  local at, added, step = 6, false, nil
  for index = 1, #steps do
    step = #steps == 1 and steps or steps:sub(index, index)
    if step == 's' then
      added = call('HSET', record, ARGV[at], ARGV[at + 1]) == 1 or added
      at = at + 2
    elseif step == 'd' then
      call('HDEL', record, ARGV[at])
      at = at + 1
    elseif step == 'V' then
      if call('HGET', record, ARGV[at]) ~= ARGV[at + 1] then return '0' end
      at = at + 2
    elseif step == 'P' or step == 'A' then
      if (call('HEXISTS', record, ARGV[at]) == 1) ~= (step == 'P') then return '0' end
      at = at + 1
    elseif step == 'R' then
      if call('EXISTS', record) == 0 then return '0' end
    elseif step == 'x' then
      call('UNLINK', record)
    end
  end

  local ttl, relisted = ARGV[4], 0
  if step ~= 's' and call('EXISTS', record) == 0 then
    relisted = call('ZREM', services, ARGV[3])
  elseif ttl == '0' or (ttl == '' and added and call('PTTL', record) == -1) then
    call('PERSIST', record)
    relisted = call('ZADD', services, 'CH', 'inf', ARGV[3])
  elseif ttl ~= '' then
    ttl = ttl + 0
    local expiry = millis + ttl
    call('PEXPIREAT', record, string.format('%d', expiry))
    -- Rounded up by an eighth at most, so that a sliding expiry seldom has to move the list's too.
    local grain = (ttl - ttl % 8) / 8 + 1
    local gone_by = string.format('%d', expiry - expiry % grain + grain)
    relisted = call('ZADD', services, 'CH', gone_by, ARGV[3])
  end

  if relisted == 1 then
    call('ZREMRANGEBYSCORE', services, '-inf', string.format('(%d', millis))
    local latest = call('ZRANGE', services, '-1', '-1', 'WITHSCORES')[2]
    if latest == 'inf' then
      call('PERSIST', services)
    elseif latest then
      call('PEXPIREAT', services, string.format('%d', latest))
    end
  end
  return '1'
end)

if outcome and ARGV[5] == 'Rg' then return redis.call('HGET', KEYS[2], ARGV[6]) end
return outcome or refusal
