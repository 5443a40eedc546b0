-- Writes to the replication stream and leaves nothing behind. WAIT counts only its own connection's writes.
--
-- KEYS[1]  a scratch key
redis.call('RPUSH', KEYS[1], '')
return redis.call('DEL', KEYS[1])
