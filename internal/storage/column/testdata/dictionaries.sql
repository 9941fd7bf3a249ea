-- A LowCardinality column with one shared dictionary, and one whose keys overflow two.
SET allow_deprecated_database_ordinary = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16 CODEC(Delta, ZSTD),
    few LowCardinality(FixedString(2)) DEFAULT toString(k % 50) CODEC(ZSTD),
    many LowCardinality(Nullable(String)) DEFAULT if(k % 100 = 0, NULL, toString(k)) CODEC(ZSTD)
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 3000, min_bytes_for_wide_part = 0, max_compress_block_size = 20001;
INSERT INTO f.plain (k) SELECT number FROM numbers(19000);
