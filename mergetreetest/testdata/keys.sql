-- Partition ids, and every kind of index.
CREATE TABLE seed (n Int32, at DateTime, day Date, kind Enum8('a' = -1, 'b' = 2), flag Bool, ip4 IPv4, s LowCardinality(String))
ENGINE = MergeTree ORDER BY n SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO seed VALUES (2, '2024-02-01 00:00:00', '2024-02-01', 'b', false, '9.9.9.9', ''), (1, '2024-01-31 23:59:59', '2024-01-31', 'a', true, '1.2.3.4', 'ab');

CREATE TABLE by_month AS seed ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_month SELECT * FROM seed;
CREATE TABLE by_several AS seed ENGINE = MergeTree PARTITION BY (day, toDate32(day), at, kind, flag, ip4, -n) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_several SELECT * FROM seed WHERE n = 1;
CREATE TABLE by_remainder AS seed ENGINE = MergeTree PARTITION BY (n - 200) % 200 ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_remainder SELECT * FROM seed WHERE n = 1;
CREATE TABLE by_text AS seed ENGINE = MergeTree PARTITION BY s ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_text SELECT * FROM seed WHERE n = 1;
CREATE TABLE by_hashed AS seed ENGINE = MergeTree PARTITION BY (s, n, toUInt8(n), n / 2, toFloat32(n), toDecimal32(n, 1), toDecimal128(n, 1), toDateTime64(at, 3), toInt128(n), toUInt256(n), day) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_hashed SELECT * FROM seed WHERE n = 1;
CREATE TABLE by_addresses AS seed ENGINE = MergeTree PARTITION BY (ip4, toIPv6(ip4), toUUID(concat('00112233-4455-6677-8899-aabbccddeef', toString(n))), toFixedString(s, 4), flag, kind) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_addresses SELECT * FROM seed WHERE n = 1;
CREATE TABLE by_nullable AS seed ENGINE = MergeTree PARTITION BY nullIf(n, 1) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_nullable SELECT * FROM seed;
CREATE TABLE by_containers AS seed ENGINE = MergeTree PARTITION BY ([n], (s, n)) ORDER BY n
SETTINGS min_bytes_for_wide_part = 1000000, allow_nullable_key = 1, allow_floating_point_partition_key = 1;
INSERT INTO by_containers SELECT * FROM seed WHERE n = 1;

CREATE TABLE events
(
    id UInt32, at DateTime, user String, f Float64, maybe Nullable(Int16), pair Tuple(UInt16, Int16), level LowCardinality(String), few Array(UInt8),
    uuid UUID, ip IPv6, negative Int8, tags Array(String), note Nullable(String), attrs Map(String, String), message String,
    INDEX by_f (f, maybe) TYPE minmax GRANULARITY 1,
    INDEX by_pair pair TYPE minmax GRANULARITY 3,
    INDEX by_level level TYPE set(2) GRANULARITY 1,
    INDEX by_few (few, maybe) TYPE set(0) GRANULARITY 2,
    INDEX by_ids (uuid, ip, negative) TYPE bloom_filter GRANULARITY 1,
    INDEX by_tags tags TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_note note TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX by_attrs mapKeys(attrs) TYPE bloom_filter GRANULARITY 1,
    INDEX `by words` lower(message) TYPE tokenbf_v1(64, 3, 7) GRANULARITY 1,
    INDEX by_grams message TYPE ngrambf_v1(3, 128, 2, 0) GRANULARITY 2
)
ENGINE = MergeTree PARTITION BY toYYYYMM(at) PRIMARY KEY user ORDER BY (user, id)
SETTINGS index_granularity = 8, min_bytes_for_wide_part = 1000000;

INSERT INTO events
SELECT number, toDateTime('2024-01-01 00:00:00') + number * 20000, concat('u', toString(1000 + intDiv(number, 10))), if(number % 7 = 0, nan, number),
       if(number % 50 < 12, NULL, number), (number, -number), if(number % 100 < 8, toString(number), toString(intDiv(number, 40))), range(intDiv(number, 60)),
       concat('00000000-0000-0000-0000-00000000', toString(1000 + number)), concat('2001:db8::', toString(number)), -(number % 100),
       if(number % 64 < 20, [], [concat('t', toString(number)), 'all']), if(number % 3 = 0, NULL, concat('n', toString(number))),
       map(concat('k', toString(intDiv(number, 30))), 'v'), concat('Request W', toString(number), '_é', toString(number * 3), ' done')
FROM numbers(250);

CREATE TABLE fixed_marks (id UInt32, s String, INDEX by_s s TYPE minmax GRANULARITY 2)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 8, index_granularity_bytes = 0, min_bytes_for_wide_part = 0;
INSERT INTO fixed_marks SELECT number, toString(number + 100) FROM numbers(50);
