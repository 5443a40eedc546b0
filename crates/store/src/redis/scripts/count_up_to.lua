-- Counts the members of an index that do not sort after a given one, by bisection. ZLEXCOUNT would do the same, but an
-- operator's ACL need not allow it.
--
-- KEYS[1]  the index
-- ARGV[1]  the last member to count
local index, last = KEYS[1], ARGV[1]

-- Lua's own comparison goes by the locale.
local function is_after(member)
  for at = 1, #member do
    local own, other = member:byte(at), last:byte(at) or -1
    if own ~= other then
      return own > other
    end
  end
  return false
end

local low, high = 0, redis.call('ZCARD', index)
while low < high do
  local middle = math.floor((low + high) / 2)
  if is_after(redis.call('ZRANGE', index, middle, middle)[1]) then
    high = middle
  else
    low = middle + 1
  end
end
return low
