-- Lists the services in which a user has a record. The list may still name expired ones.
-- KEYS[1]: the user's services. ARGV[1]: how the keys of the user's records start.
local live = {}
for _, service in ipairs(redis.call('ZRANGE', KEYS[1], '0', '-1')) do
  if redis.call('EXISTS', ARGV[1] .. service) == 1 then live[#live + 1] = service end
end
return live
