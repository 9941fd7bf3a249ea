-- Every column named X_CODEC holds the same values as the column X, which is not compressed.
SET allow_experimental_codecs = 1, allow_suspicious_codecs = 1;

-- Frames of 1001 bytes end inside values.
CREATE TABLE cut (
    n Int64 EPHEMERAL,
    wave Int64 EPHEMERAL,
    u8 UInt8 DEFAULT wave CODEC(NONE),
    u8_Delta UInt8 DEFAULT u8 CODEC(Delta),
    u8_DoubleDelta UInt8 DEFAULT u8 CODEC(DoubleDelta),
    u8_Gorilla1 UInt8 DEFAULT u8 CODEC(Gorilla(1)),
    u8_T64 UInt8 DEFAULT u8 CODEC(T64),
    u8_T64bit UInt8 DEFAULT u8 CODEC(T64('bit')),
    u8_GCD UInt8 DEFAULT u8 CODEC(GCD),
    i8 Int8 DEFAULT -wave CODEC(NONE),
    i8_T64 Int8 DEFAULT i8 CODEC(T64),
    i16 Int16 DEFAULT wave * 6 CODEC(NONE),
    i16_Delta Int16 DEFAULT i16 CODEC(Delta),
    i16_DoubleDelta Int16 DEFAULT i16 CODEC(DoubleDelta),
    i16_Gorilla2 Int16 DEFAULT i16 CODEC(Gorilla(2)),
    i16_T64 Int16 DEFAULT i16 CODEC(T64),
    i16_T64bit Int16 DEFAULT i16 CODEC(T64('bit')),
    i16_GCD Int16 DEFAULT i16 CODEC(GCD),
    u32 UInt32 DEFAULT wave * 10 CODEC(NONE),
    u32_Delta UInt32 DEFAULT u32 CODEC(Delta),
    u32_DoubleDelta UInt32 DEFAULT u32 CODEC(DoubleDelta),
    u32_Gorilla4 UInt32 DEFAULT u32 CODEC(Gorilla(4)),
    u32_T64 UInt32 DEFAULT u32 CODEC(T64),
    u32_T64bit UInt32 DEFAULT u32 CODEC(T64('bit')),
    u32_GCD UInt32 DEFAULT u32 CODEC(GCD),
    u32_DeltaZSTD UInt32 DEFAULT u32 CODEC(Delta, ZSTD),
    u32_DoubleDeltaLZ4HCZSTD UInt32 DEFAULT u32 CODEC(DoubleDelta, LZ4HC, ZSTD),
    i64 Int64 DEFAULT wave * 3 CODEC(NONE),
    i64_Delta Int64 DEFAULT i64 CODEC(Delta),
    i64_DoubleDelta Int64 DEFAULT i64 CODEC(DoubleDelta),
    i64_Gorilla8 Int64 DEFAULT i64 CODEC(Gorilla(8)),
    i64_T64 Int64 DEFAULT i64 CODEC(T64),
    i64_T64bit Int64 DEFAULT i64 CODEC(T64('bit')),
    i64_GCD Int64 DEFAULT i64 CODEC(GCD),
    i64_LZ4 Int64 DEFAULT i64 CODEC(LZ4),
    i64_ZSTD9 Int64 DEFAULT i64 CODEC(ZSTD(9)),
    i64_DeltaLZ4 Int64 DEFAULT i64 CODEC(Delta, LZ4),
    u64 UInt64 DEFAULT if(n < 130, intHash64(n), 7) CODEC(NONE),
    u64_T64 UInt64 DEFAULT u64 CODEC(T64),
    u64_T64bit UInt64 DEFAULT u64 CODEC(T64('bit')),
    u64_DoubleDelta UInt64 DEFAULT u64 CODEC(DoubleDelta),
    u64_Gorilla8 UInt64 DEFAULT u64 CODEC(Gorilla(8)),
    i128 Int128 DEFAULT toInt128(wave) * toInt128('100000000000000000000') CODEC(NONE),
    i128_GCD Int128 DEFAULT i128 CODEC(GCD),
    u256 UInt256 DEFAULT toUInt256(n % 9) * toUInt256('123456789012345678901234567890123456789012345678901234567890') CODEC(NONE),
    u256_GCD UInt256 DEFAULT u256 CODEC(GCD),
    date Date DEFAULT 19000 + n % 70 CODEC(NONE),
    date_T64 Date DEFAULT date CODEC(T64),
    date32 Date32 DEFAULT toDate32('1969-12-01') + n % 70 CODEC(NONE),
    date32_T64 Date32 DEFAULT date32 CODEC(T64),
    time DateTime DEFAULT 1700000000 + n % 70 CODEC(NONE),
    time_T64 DateTime DEFAULT time CODEC(T64),
    time64 DateTime64(3) DEFAULT toDateTime64(n % 70 - 30, 3) CODEC(NONE),
    time64_T64 DateTime64(3) DEFAULT time64 CODEC(T64),
    dec32 Decimal32(2) DEFAULT n % 70 - 30 CODEC(NONE),
    dec32_T64 Decimal32(2) DEFAULT dec32 CODEC(T64),
    dec64 Decimal64(4) DEFAULT n % 70 - 30 CODEC(NONE),
    dec64_T64 Decimal64(4) DEFAULT dec64 CODEC(T64),
    enum Enum8('a' = -3, 'b' = 5) DEFAULT if(n % 3 = 0, 'a', 'b') CODEC(NONE),
    enum_T64 Enum8('a' = -3, 'b' = 5) DEFAULT enum CODEC(T64),
    ip IPv4 DEFAULT toIPv4(toUInt32(4000000000 + n % 70)) CODEC(NONE),
    ip_T64 IPv4 DEFAULT ip CODEC(T64),
    f32 Float32 DEFAULT wave % 1000 / 8 CODEC(NONE),
    f32_Gorilla Float32 DEFAULT f32 CODEC(Gorilla),
    f32_FPC Float32 DEFAULT f32 CODEC(FPC),
    f32_FPC18 Float32 DEFAULT f32 CODEC(FPC(18)),
    f64 Float64 DEFAULT wave % 1000 / 10 CODEC(NONE),
    f64_Gorilla Float64 DEFAULT f64 CODEC(Gorilla),
    f64_FPC Float64 DEFAULT f64 CODEC(FPC),
    f64_FPC1 Float64 DEFAULT f64 CODEC(FPC(1)),
    f64_FPC20 Float64 DEFAULT f64 CODEC(FPC(20))
) ENGINE = MergeTree ORDER BY tuple()
SETTINGS min_bytes_for_wide_part = 0, ratio_of_defaults_for_sparse_serialization = 1, max_compress_block_size = 1001;

INSERT INTO cut (n, wave)
SELECT number, multiIf(number < 100, 5, number < 200, number * 3, number < 260, bitShiftRight(toInt64(intHash64(number)), 262 - number), -(number % 41))
FROM numbers(376);

-- More than one block of ALP.
CREATE TABLE floats (
    n Int64 EPHEMERAL,
    wave Int64 EPHEMERAL,
    price32 Float32 DEFAULT if(n % 97 = 0, pi(), n % 50 / 100 - 0.2) CODEC(NONE),
    price32_ALPSTD Float32 DEFAULT price32 CODEC(ALP(STD)),
    price64 Float64 DEFAULT if(n % 97 = 0, nan, n % 50 / 1000 - 0.02) CODEC(NONE),
    price64_ALPSTD Float64 DEFAULT price64 CODEC(ALP(STD)),
    price64_ALPZSTD Float64 DEFAULT price64 CODEC(ALP, ZSTD),
    real32 Float32 DEFAULT if(n % 97 = 0, -1e30 * n, sqrt(n % 16 + 2)) CODEC(NONE),
    real32_ALPRD Float32 DEFAULT real32 CODEC(ALP(RD)),
    real32_ALPSTD Float32 DEFAULT real32 CODEC(ALP(STD)),
    real64 Float64 DEFAULT if(n % 97 = 0, -exp(n % 600), sqrt(n % 16 + 2)) CODEC(NONE),
    real64_ALPRD Float64 DEFAULT real64 CODEC(ALP(RD)),
    real64_ALPSTD Float64 DEFAULT real64 CODEC(ALP(STD))
) ENGINE = MergeTree ORDER BY tuple()
SETTINGS min_bytes_for_wide_part = 0, ratio_of_defaults_for_sparse_serialization = 1;

INSERT INTO floats (n, wave)
SELECT number, multiIf(number < 100, 5, number < 200, number * 3, number < 260, bitShiftRight(toInt64(intHash64(number)), 262 - number), -(number % 41))
FROM numbers(1100);
