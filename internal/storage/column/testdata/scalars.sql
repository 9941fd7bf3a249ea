-- The types that contain no others.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1, enable_time_time64_type = 1, allow_experimental_codecs = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    i8 Int8 DEFAULT k - 20,
    i16 Int16 DEFAULT k * -700,
    u32 UInt32 DEFAULT k * 100000007,
    i64 Int64 DEFAULT k * -100000000007,
    u128 UInt128 DEFAULT bitShiftLeft(toUInt128(k), 100) + k,
    i256 Int256 DEFAULT -bitShiftLeft(toInt256(k), 200) - k,
    bf BFloat16 DEFAULT k / -3,
    f32 Float32 DEFAULT k / 8,
    f64 Float64 DEFAULT if(k = 3, nan, k / 7),
    yes Bool DEFAULT k % 3 = 0,
    d9 Decimal(9, 2) DEFAULT k / 4,
    d38 Decimal(38, 20) DEFAULT k * -1000.5,
    day Date DEFAULT 19000 + k,
    day32 Date32 DEFAULT toDate32('1950-01-01') + k,
    at DateTime('Asia/Tokyo') DEFAULT 1700000000 + k,
    at64 DateTime64(3, 'UTC') DEFAULT 1700000000 + k / 8,
    clock Time DEFAULT k * 1000,
    clock64 Time64(3) DEFAULT k * 1.5,
    e Enum8('a' = -1, 'b' = 5) DEFAULT ['a', 'b'][k % 2 + 1],
    id UUID DEFAULT concat('00112233-4455-6677-8899-aabbccddee', hex(toUInt8(k))),
    ip4 IPv4 DEFAULT 16909060 + k,
    ip6 IPv6 DEFAULT concat('2001:db8::1:', toString(k)),
    s String DEFAULT repeat(toString(k), k * k % 97),
    fs FixedString(3) DEFAULT toString(k),
    none Tuple() DEFAULT (),
    bits QBit(BFloat16, 9) DEFAULT arrayMap(i -> (k - i) / 2, range(9)),
    p Point DEFAULT (k, -k),
    embedding Array(Float32) DEFAULT arrayMap(i -> (k - i) / 64, range(8)) CODEC(Quantized('int8', 8))
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.plain (k) SELECT number FROM numbers(40);

CREATE TABLE f.wide AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0,
    min_compress_block_size = 50, max_compress_block_size = 101,
    ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.wide SELECT * FROM f.plain;

CREATE TABLE f.inline AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0,
    serialization_info_version = 'basic', string_serialization_version = 'single_stream',
    min_compress_block_size = 50, max_compress_block_size = 101,
    ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.inline SELECT * FROM f.plain;
