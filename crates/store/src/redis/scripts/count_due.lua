-- Counts what is due in each queue. One that is damaged counts as empty, so that it does not stop the others.
--
-- KEYS     due-time queues
-- ARGV[1]  the time now
--
-- Returns a count for each key, or nothing if all are 0.
local counts, any = {}, false
for k, key in ipairs(KEYS) do
  counts[k] = tonumber(redis.pcall('ZCOUNT', key, '-inf', ARGV[1])) or 0
  any = any or counts[k] > 0
end
return any and counts or {}
