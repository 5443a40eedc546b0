-- Takes the longest overdue records of one queue, under a lease.
--
-- KEYS[1]  the due-time queue
-- ARGV[1]  the time now
-- ARGV[2]  the end of the lease
-- ARGV[3]  the most to take
--
-- Returns two lists of names and due times: the records that were taken, and the one that is now first.
local due = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', '0', ARGV[3], 'WITHSCORES')
for i = 1, #due, 2 do
  redis.call('ZADD', KEYS[1], ARGV[2], due[i])
end
return { due, redis.call('ZRANGE', KEYS[1], '0', '0', 'WITHSCORES') }
