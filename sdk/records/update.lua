-- Changes one record, and keeps the user's list of services in step with it.
-- KEYS[2]: the record. KEYS[3]: the services, each scored with a time by which it has expired.
-- ARGV[3]: the service. ARGV[4]: the TTL in milliseconds, '0' for none, or '' to leave it.
-- ARGV[5]: a letter for each step, conditions first. The steps' arguments follow.
--   R the record exists   P key is present   A key is absent   V key holds value
--   s set key to value    d delete key       x delete the record   g return key's value
-- Returns '1', or '0' if a condition failed; or what 'g' asks for.
local record, services, steps = KEYS[2], KEYS[3], ARGV[5]

local function retimeServices(millis)
  redis.call('ZREMRANGEBYSCORE', services, '-inf', string.format('(%d', millis))
  local latest = redis.call('ZRANGE', services, '-1', '-1', 'WITHSCORES')[2]
  if latest == 'inf' then
    redis.call('PERSIST', services)
  elseif latest then
    redis.call('PEXPIREAT', services, string.format('%d', tonumber(latest)))
  end
end

local function applyTtl(millis, may_be_new)
  local ttl, gone_by = ARGV[4], 'inf'
  if ttl == '' then
    if not may_be_new or redis.call('PTTL', record) ~= -1 then return end
  elseif ttl == '0' then
    redis.call('PERSIST', record)
  else
    ttl = tonumber(ttl)
    local expiry = millis + ttl
    redis.call('PEXPIREAT', record, string.format('%d', expiry))
    -- Rounded up, so that a sliding expiry seldom has to move the list's too.
    local grain = math.ceil(ttl / 8)
    gone_by = string.format('%d', expiry - expiry % grain + grain)
  end
  if redis.call('ZADD', services, 'CH', gone_by, ARGV[3]) == 1 then retimeServices(millis) end
end

local outcome, refusal = once(function(millis)
  local at, added, deleted = 6, false, false
  for index = 1, #steps do
    local step, key = steps:sub(index, index), ARGV[at]
    if step == 's' then
      added = redis.call('HSET', record, key, ARGV[at + 1]) == 1 or added
      at = at + 2
    elseif step == 'd' then
      deleted = redis.call('HDEL', record, key) == 1 or deleted
      at = at + 1
    elseif step == 'V' then
      if redis.call('HGET', record, key) ~= ARGV[at + 1] then return '0' end
      at = at + 2
    elseif step == 'P' or step == 'A' then
      if (redis.call('HEXISTS', record, key) == 1) ~= (step == 'P') then return '0' end
      at = at + 1
    elseif step == 'R' then
      if redis.call('EXISTS', record) == 0 then return '0' end
    elseif step == 'x' then
      deleted = redis.call('UNLINK', record) == 1
    end
  end
  -- Sets come before deletes, so if the last step was a set the record exists.
  if steps:sub(-1) == 's' or redis.call('EXISTS', record) == 1 then
    applyTtl(millis, added)
  elseif deleted then
    redis.call('ZREM', services, ARGV[3])
    retimeServices(millis)
  end
  return '1'
end)

if outcome and steps:sub(-1) == 'g' then return redis.call('HGET', record, ARGV[#ARGV]) end
return outcome or refusal
