-- LowCardinality columns whose keys overflow the shared dictionary.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    s LowCardinality(String) DEFAULT concat('key', k * k % 331),
    n LowCardinality(Nullable(FixedString(3))) DEFAULT if(k % 7 = 0, NULL, toString(k))
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 300;
INSERT INTO f.plain (k) SELECT number FROM numbers(700);

CREATE TABLE f.one AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 100, min_bytes_for_wide_part = 0, max_compress_block_size = 101;
INSERT INTO f.one SELECT * FROM f.plain;

CREATE TABLE f.many AS f.plain ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 30, min_bytes_for_wide_part = 0;
INSERT INTO f.many SELECT * FROM f.plain SETTINGS low_cardinality_max_dictionary_size = 50;

CREATE TABLE f.full AS f.many;
INSERT INTO f.full SELECT * FROM f.plain
SETTINGS low_cardinality_max_dictionary_size = 50, low_cardinality_use_single_dictionary_for_part = 1;
