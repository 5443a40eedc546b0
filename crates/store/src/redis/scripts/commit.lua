-- Applies one commit. A record is a list: its log, and then its version (4 bytes) and value as the last element.
--
-- KEYS[1]   the record
-- KEYS[2..] the sorted sets to change: indexes, and the due-time queue
-- ARGV[1]   the expected version, or '' for no record
-- ARGV[2]   the channel to notify, or ''
-- ARGV[3]   the id of the caller's session
-- ARGV[4]   how many elements follow: the new entries and then the record; 0 deletes the record
-- then, for each sorted set: a count, and that many scores and members to add; a count, and that many to remove
--
-- Returns 1 if the commit is stored, by this run or an earlier one, and 0 for a conflict.
local call, KEYS, ARGV = redis.call, KEYS, ARGV
local key, channel, last = KEYS[1], ARGV[2], 4 + ARGV[4]

local old = call('LINDEX', key, '-1')
local version = old and old:sub(1, 4) or ''
if version ~= ARGV[1] then
  return last > 4 and version == ARGV[last]:sub(1, 4) and 1 or 0
end

-- Nothing is rolled back, so a key of the wrong type must fail before the first write.
for k = 2, #KEYS do
  call('ZCARD', KEYS[k])
end

-- Lua's stack holds only some thousands of values.
local function each(command, target, from, to)
  for first = from, to, 1000 do
    call(command, target, unpack(ARGV, first, math.min(first + 999, to)))
  end
end

if last == 4 then
  call('DEL', key)
elseif old then
  call('LSET', key, '-1', ARGV[5])
  each('RPUSH', key, 6, last)
else
  each('RPUSH', key, 5, last)
end

-- Additions come first: while a slot is being moved, a key that was emptied could not be written again.
local at = last
for k = 2, #KEYS do
  local added = at + 1 + 2 * ARGV[at + 1]
  each('ZADD', KEYS[k], at + 2, added)
  at = added + 1 + ARGV[added + 1]
  each('ZREM', KEYS[k], added + 2, at)
end

-- A subscriber also subscribes to the channel's name plus its session id. So the two counts differ only if someone
-- other than the caller listens, and the caller tells its own listeners itself.
if channel ~= '' then
  local counts = call('PUBSUB', 'SHARDNUMSUB', channel, channel .. ARGV[3])
  if counts[2] > counts[4] then
    local message = ARGV[3]
    for i = 5, last - 1 do
      message = message .. struct.pack('>I4', #ARGV[i]) .. ARGV[i]
    end
    call('SPUBLISH', channel, message)
  end
end
return 1
