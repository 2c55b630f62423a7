-- Logs revocations under one new stamp, moves their cutoffs, and returns the stamp.
-- KEYS[2..4]: the clock, the log, the cutoffs. ARGV[3], ARGV[4]: the ages for prune.
-- ARGV[5]: a random link. ARGV[6...]: packed subjects, a log entry's worth in each.
local clock, log, cutoffs = KEYS[2], KEYS[3], KEYS[4]

local function moveCutoffs(packed, stamp)
  local words, at = {}, 1
  while at <= #packed do
    local low, high = packed:byte(at, at + 1)
    local after = at + 2 + low + high * 256
    words[#words + 1] = stamp
    words[#words + 1] = packed:sub(at + 2, after - 1)
    at = after
  end
  redis.call('ZADD', cutoffs, 'GT', unpack(words))
  return #words / 2
end

local outcome, refusal = once(function()
  local stamp = string.format('%d', nextStamp(clock))
  local tail, count = tailOf(clock, log), 0
  for index = 6, #ARGV do
    local id = stamp .. '-' .. (index - 6)
    redis.call('XADD', log, id, 'after', tail, 'link', ARGV[5], 'subjects', ARGV[index])
    tail = id .. '/' .. ARGV[5]
    count = count + moveCutoffs(ARGV[index], stamp)
  end
  redis.call('HSET', clock, 'tail', tail)
  prune(clock, log, cutoffs, stamp, ARGV[3], ARGV[4], 2 * count + 1)
  return stamp
end)
return outcome or refusal
