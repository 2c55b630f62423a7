-- Makes one or more updates, each to one record, and keeps the users' lists of services in step.
-- From KEYS[2], for each: the record; the services, scored with a time by which they have expired.
-- From ARGV[3], for each: the service; the TTL in milliseconds, '0' for none or '' to leave it; a
-- letter for each step, conditions first; the steps' arguments.
--   R the record exists   P key is present   A key is absent     V key holds value
--   s set key to value    d delete key       x delete the record  g (after R, alone) get key
-- Returns what 'g' asks for, or '1' if every update was made. Otherwise a character for each ('1',
-- '0' if a condition failed, 'E' for an error), then the first error.
local call = redis.call
local now, known_ttl, expiry, gone_by

local function takeSteps(record, steps, at)
  local added = false
  for step in steps:gmatch('.') do
    if step == 's' then
      added = call('HSET', record, ARGV[at], ARGV[at + 1]) == 1 or added
      at = at + 2
    elseif step == 'd' then
      call('HDEL', record, ARGV[at])
      at = at + 1
    elseif step == 'V' then
      if call('HGET', record, ARGV[at]) ~= ARGV[at + 1] then return false end
      at = at + 2
    elseif step == 'P' or step == 'A' then
      if (call('HEXISTS', record, ARGV[at]) == 1) ~= (step == 'P') then return false end
      at = at + 1
    elseif step == 'R' then
      if call('EXISTS', record) == 0 then return false end
    elseif step == 'x' then
      call('UNLINK', record)
    end
  end
  return true, added
end

-- Returns 1 if the list of services changed.
local function applyTtl(record, services, service, ttl, may_be_new)
  if ttl == '0' or (ttl == '' and may_be_new and call('PTTL', record) == -1) then
    call('PERSIST', record)
    return call('ZADD', services, 'CH', 'inf', service)
  end
  if ttl == '' then return 0 end
  if ttl ~= known_ttl then
    local millis = ttl + 0
    -- Rounded up by an eighth at most, so that a sliding expiry seldom has to move the list's too.
    local ends, grain = now + millis, (millis - millis % 8) / 8 + 1
    known_ttl, expiry = ttl, string.format('%d', ends)
    gone_by = string.format('%d', ends - ends % grain + grain)
  end
  call('PEXPIREAT', record, expiry)
  return call('ZADD', services, 'CH', gone_by, service)
end

local function update(record, services, at)
  local service, steps = ARGV[at], ARGV[at + 2]
  local added, relisted
  if steps == 's' then
    added = call('HSET', record, ARGV[at + 3], ARGV[at + 4]) == 1
  else
    local held
    held, added = takeSteps(record, steps, at + 3)
    if not held then return '0' end
    if steps:sub(-1) ~= 's' and call('EXISTS', record) == 0 then
      relisted = call('ZREM', services, service)
    end
  end
  if (relisted or applyTtl(record, services, service, ARGV[at + 1], added)) == 1 then
    call('ZREMRANGEBYSCORE', services, '-inf', string.format('(%d', now))
    local latest = call('ZRANGE', services, '-1', '-1', 'WITHSCORES')[2]
    if latest == 'inf' then
      call('PERSIST', services)
    elseif latest then
      call('PEXPIREAT', services, string.format('%d', latest))
    end
  end
  return '1'
end

local outcome, refusal = once(function(millis)
  now = millis
  if ARGV[5] == 'Rg' then
    -- The value goes in the receipt, or a resend would see later writes.
    local value = update(KEYS[2], KEYS[3], 3) == '1' and call('HGET', KEYS[2], ARGV[6])
    return value and '=' .. value or '0'
  end
  if #KEYS == 3 then return update(KEYS[2], KEYS[3], 3) end
  local at, outcomes, all_made, first_error = 3, {}, true, nil
  for key = 2, #KEYS, 2 do
    local ran, made = pcall(update, KEYS[key], KEYS[key + 1], at)
    if not ran then first_error, made = first_error or made.err or made, 'E' end
    outcomes[key / 2], all_made = made, all_made and made == '1'
    local steps = ARGV[at + 2]
    at = at + 3 + (steps == 's' and 2 or #steps:gsub('[sV]', '..'):gsub('[Rx]', ''))
  end
  return all_made and '1' or table.concat(outcomes) .. (first_error or '')
end)

if outcome and ARGV[5] == 'Rg' then return outcome ~= '0' and outcome:sub(2) end
return outcome or refusal
