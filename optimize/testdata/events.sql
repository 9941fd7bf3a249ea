-- Columns of very different sizes, in a Wide and a Compact part. Only row 700 has code 77.
CREATE TABLE wide UUID '0b71a001-0000-4000-8000-000000000001' (
    key UInt32, flag UInt8, code UInt16, divisor UInt32, big UInt64, note Nullable(String), body String
) ENGINE = MergeTree ORDER BY key
SETTINGS index_granularity = 100, min_compress_block_size = 1, min_bytes_for_wide_part = 0;

INSERT INTO wide SELECT
    number, 0, if(number = 700, 77, number % 50), cityHash64(number, 1) % 5, cityHash64(number, 2),
    if(number % 3 = 0, NULL, 'n'), if(number % 10 = 0, '', hex(sipHash128(number)))
FROM numbers(1000);

CREATE TABLE compact UUID '0b71a001-0000-4000-8000-000000000002' (
    key UInt32, a UInt8, b UInt8, c UInt8, d UInt8, e UInt8, f UInt8, g UInt8
) ENGINE = MergeTree ORDER BY key;

INSERT INTO compact SELECT number, 1, 2, 3, 4, 5, 6, 7 FROM numbers(10);
