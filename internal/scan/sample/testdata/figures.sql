CREATE TABLE merged (k UInt32, few Nullable(Int32), some Int64) ENGINE = MergeTree PARTITION BY k % 2 ORDER BY k;
INSERT INTO merged SELECT number, nullIf(number % 7, 3), number % 1500 - 5 FROM numbers(4000);
OPTIMIZE TABLE merged FINAL;
CREATE TABLE fresh (k UInt32, few Nullable(Int32), some Int64) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 64, auto_statistics_types = '';
INSERT INTO fresh SELECT * FROM merged;
