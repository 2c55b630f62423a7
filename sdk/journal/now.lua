-- KEYS: the clock.
return nextStamp(KEYS[1])
