-- Takes a stamp and judges a token by the cutoffs, in one step. Returns the stamp and 0 (valid),
-- 1 (needs refresh) or 2 (logged out).
-- KEYS: the clock, the cutoffs. ARGV[1]: when the token was issued. ARGV[2]: when it was last
-- checked. ARGV[3...]: for each principal, its logout subject and then its refresh subject.
local stamp = nextStamp(KEYS[1])
local issued_at, checked_at = tonumber(ARGV[1]), tonumber(ARGV[2])

local function reaches(cutoff, time)
  return cutoff and tonumber(cutoff) >= time
end

-- One of the forgotten cutoffs may have been this token's.
if reaches(redis.call('HGET', KEYS[1], 'forgotten'), checked_at) then return {stamp, 2} end
local verdict = 0
for index = 3, #ARGV, 2 do
  local cutoffs = redis.call('ZMSCORE', KEYS[2], ARGV[index], ARGV[index + 1])
  if reaches(cutoffs[1], issued_at) then return {stamp, 2} end
  if reaches(cutoffs[2], checked_at) then verdict = 1 end
end
return {stamp, verdict}
