CREATE TABLE t UUID 'de1e7ed0-0000-4000-8000-000000000001' (id UInt32) ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 100, min_bytes_for_wide_part = 0;
INSERT INTO t SELECT number FROM numbers(1000);
DELETE FROM t WHERE id IN (0, 199, 200, 999);
