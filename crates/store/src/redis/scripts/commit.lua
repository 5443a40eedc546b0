-- Applies one commit. A record is a list: its log, and then its version (4 bytes) and value as the last element.
--
-- KEYS[1]   the record
-- KEYS[2..] the sorted sets to change: indexes, and the due-time queue
-- ARGV[1]   the expected version, or '' for no record
-- ARGV[2]   the channel to notify, or ''
-- ARGV[3]   the id of the caller's session
-- ARGV[4]   the channel of the partition's journal
-- ARGV[5]   how many elements follow: the new entries and then the record; 0 deletes the record
-- then, for each sorted set: a count, and that many scores and members to add; a count, and that many to remove
--
-- Returns 1 if the commit is stored, by this run or an earlier one, and 0 for a conflict.
local call, KEYS, ARGV = redis.call, KEYS, ARGV
local key, channel, last = KEYS[1], ARGV[2], 5 + ARGV[5]

local old = call('LINDEX', key, '-1')
local version = old and old:sub(1, 4) or ''
if version ~= ARGV[1] then
  return last > 5 and version == ARGV[last]:sub(1, 4) and 1 or 0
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

if last == 5 then
  call('DEL', key)
elseif old then
  call('LSET', key, '-1', ARGV[6])
  each('RPUSH', key, 7, last)
else
  each('RPUSH', key, 6, last)
end

-- Additions come first: while a slot is being moved, a key that was emptied could not be written again.
local at = last
for k = 2, #KEYS do
  local added = at + 1 + 2 * ARGV[at + 1]
  each('ZADD', KEYS[k], at + 2, added)
  at = added + 1 + ARGV[added + 1]
  each('ZREM', KEYS[k], added + 2, at)
end

local function framed(values, from, to)
  local parts = {}
  for i = from, to do
    parts[#parts + 1] = struct.pack('>I4', #values[i]) .. values[i]
  end
  return table.concat(parts)
end

-- A subscriber also subscribes to the channel's name plus its session id. So the two counts differ only if someone
-- other than the caller listens, and the caller tells its own listeners itself.
local counts
if channel == '' then
  counts = call('PUBSUB', 'SHARDNUMSUB', ARGV[4])
else
  counts = call('PUBSUB', 'SHARDNUMSUB', ARGV[4], channel, channel .. ARGV[3])
  if counts[4] > counts[6] then
    call('SPUBLISH', channel, ARGV[3] .. framed(ARGV, 6, last - 1))
  end
end
-- Only a backup listens to the journal.
if counts[2] > 0 then
  call('SPUBLISH', ARGV[4], struct.pack('>I4', #KEYS) .. framed(KEYS, 1, #KEYS) .. framed(ARGV, 1, #ARGV))
end
return 1
