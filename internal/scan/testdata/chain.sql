-- Each granule of each column has frames of its own, so that bytes show which were read.
CREATE TABLE wide (id UInt32, mark UInt8, divisor UInt8, score Nullable(Int16), tag LowCardinality(String), body String, list Array(UInt16))
ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 64, min_bytes_for_wide_part = 0, min_compress_block_size = 1;
INSERT INTO wide SELECT number, number IN (70, 700, 701, 1500), number % 5, if(number % 7 = 0, NULL, number * 37 % 1009 - 500),
    ['red', 'green', 'blue'][number % 3 + 1], concat('body ', toString(number * 7919 % 2048)), range(number % 3) FROM numbers(2048);

CREATE TABLE compact AS wide ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 3;
INSERT INTO compact SELECT * FROM wide WHERE id < 200;
INSERT INTO compact SELECT * FROM wide WHERE id BETWEEN 690 AND 720;

CREATE TABLE logs (service LowCardinality(String), at DateTime, n UInt16, note String)
ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY (service, at) SETTINGS index_granularity = 16;
INSERT INTO logs SELECT concat('s', toString(number % 3)), toDateTime('2024-03-01 00:00:00') + number * 200, number, toString(number % 50) FROM numbers(1296);

CREATE TABLE reversed (a UInt8, b Int16, f Float32, n UInt16)
ENGINE = MergeTree ORDER BY (a, b DESC, f) SETTINGS index_granularity = 8, allow_experimental_reverse_key = 1;
INSERT INTO reversed SELECT number % 3, number % 40 - 20, if(number % 11 = 0, nan, number), number FROM numbers(300);
INSERT INTO reversed SELECT number % 2, number % 50 - 30, number, number FROM numbers(300, 200);

CREATE TABLE holes (k Nullable(UInt16), n UInt16) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 8, allow_nullable_key = 1;
INSERT INTO holes SELECT if(number % 9 = 0, NULL, number), number FROM numbers(200);

-- The first part is older than the index. The granule at 80 has nothing but NaN.
CREATE TABLE timed (n UInt16, took Float32, size Int32) ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 8;
INSERT INTO timed SELECT number, number * 97, 5 FROM numbers(1000, 8);
ALTER TABLE timed ADD INDEX by_both (size, took) TYPE minmax GRANULARITY 2;
INSERT INTO timed SELECT number, if(number % 13 = 0 OR intDiv(number, 16) = 5, nan, if(number % 200 = 77, 99000 + number, number * 37 % 101)),
    toInt32(intDiv(number, 16) * 29 % 40 * 16 + number % 16) - 300 FROM numbers(640);
