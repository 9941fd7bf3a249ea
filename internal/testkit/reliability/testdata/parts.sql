CREATE TABLE wide (
    id UInt32, day Date, name String, tag LowCardinality(String), rare UInt32, maybe Nullable(Int16),
    list Array(UInt8), pairs Map(String, UInt8), step UInt64 CODEC(DoubleDelta, ZSTD),
    INDEX by_step step TYPE minmax GRANULARITY 1,
    INDEX by_name name TYPE bloom_filter GRANULARITY 1,
    INDEX by_tag tag TYPE set(10) GRANULARITY 2
) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY id
SETTINGS index_granularity = 32, min_bytes_for_wide_part = 0, min_compress_block_size = 256;

CREATE TABLE compact AS wide ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY id
SETTINGS index_granularity = 32, min_bytes_for_wide_part = 1000000000, compress_marks = 0, compress_primary_key = 0;

INSERT INTO wide SELECT number, toDate('2024-01-30') + intDiv(number, 50), concat('name', toString(number)),
    toString(intDiv(number, 40)), if(number % 50 = 7, number, 0), if(number % 3 = 0, NULL, number),
    range(number % 4), map('k', number % 5), number * 10 FROM numbers(200);

INSERT INTO compact SELECT * FROM wide;
