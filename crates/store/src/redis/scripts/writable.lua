-- Says whether a commit could run. Redis refuses the script itself if it is full, read-only or cannot save. The
-- script checks the user's rights, because a commit that lacked one would stop halfway.
--
-- KEYS[1]  any key of Parlor's
--
-- Returns the commands that the user may not run.
local key, denied = KEYS[1], {}
for _, command in ipairs({
  { 'LINDEX', key, '0' }, { 'LRANGE', key, '0', '0' }, { 'LSET', key, '0', '' }, { 'RPUSH', key, '' }, { 'DEL', key },
  { 'ZADD', key, '0', '' }, { 'ZREM', key, '' }, { 'ZCARD', key },
  { 'ZRANGE', key, '0', '0' }, { 'PUBSUB', 'SHARDNUMSUB' }, { 'SPUBLISH', key, '' }, { 'SSUBSCRIBE', key },
  { 'SUNSUBSCRIBE', key },
}) do
  if not redis.acl_check_cmd(unpack(command)) then
    denied[#denied + 1] = command[1]
  end
end
return denied
