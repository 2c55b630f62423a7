std = 'lua51'
-- The build joins several files into each script, and these functions cross between them.
local shared = {'once', 'nextStamp', 'tailOf', 'prune'}
read_globals = {'redis', 'KEYS', 'ARGV'}
ignore = {}
for index = 1, #shared do
  read_globals[#read_globals + 1] = shared[index]
  ignore[index] = '211/' .. shared[index]
end
