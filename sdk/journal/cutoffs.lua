-- Returns a page of subjects and their stamps, which ends with the whole of its last stamp.
-- KEYS: the cutoffs. ARGV[1]: the stamp that the page comes after. ARGV[2]: the page's usual size.
local after = '(' .. ARGV[1]
local last = redis.call('ZRANGE', KEYS[1], after, '+inf', 'BYSCORE', 'LIMIT', ARGV[2], '1',
                        'WITHSCORES')[2]
return redis.call('ZRANGE', KEYS[1], after, last or '+inf', 'BYSCORE', 'WITHSCORES')
