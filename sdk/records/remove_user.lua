-- Removes all of a user's records, and returns how many there were.
-- KEYS[2]: the user's services. ARGV[3]: how the keys of the user's records start.
local outcome, refusal = once(function()
  local removed = 0
  for _, service in ipairs(redis.call('ZRANGE', KEYS[2], '0', '-1')) do
    removed = removed + redis.call('UNLINK', ARGV[3] .. service)
  end
  redis.call('UNLINK', KEYS[2])
  return string.format('%d', removed)
end)
return outcome or refusal
