-- Returns a stamp and the position of the log's last entry. Once this write is confirmed, that
-- entry is the last of every revocation confirmed before it.
-- KEYS: the clock, the log, the cutoffs. ARGV: the ages for prune.
local stamp = nextStamp(KEYS[1])
prune(KEYS[1], KEYS[2], KEYS[3], stamp, ARGV[1], ARGV[2], 1000)
return {stamp, tailOf(KEYS[1], KEYS[2])}
