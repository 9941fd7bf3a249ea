-- The skip indexes that have an entry for some granules.

CREATE TABLE source ENGINE = Memory AS SELECT
    toUInt32(number) AS id,
    toInt16(intDiv(number, 40)) - 3 AS site,
    toInt32(intHash32(number) % 200) - 100 AS visitor,
    toDateTime('2024-01-30 00:00:00') + number * 1200 AS moment,
    ['ash', 'ashen', 'birch', 'cedar', 'élm', 'fir_1', 'fir%', ''][1 + intDiv(number, 10) % 8] AS tree,
    multiIf(number % 37 = 5, nan, number = 100, -0., number = 200, 0., number = 300, inf, number / 4 - 20.1) AS ratio,
    if(number % 29 = 3 OR number BETWEEN 64 AND 79, NULL, toInt32(intDiv(number, 5))) AS maybe,
    concat(tree, ' req', toString(number), if(number % 50 = 7, ': Deadlock, retry', ': ok'), if(number % 3 = 0, ' ещё', '')) AS message,
    arrayMap(i -> concat('t', toString(intDiv(number, 4) + i)), range(number % 3)) AS tags,
    map(concat('k', toString(intDiv(number, 32))), concat('v', toString(intDiv(number, 16)))) AS labels
FROM numbers(320);

CREATE TABLE skipping (
    id UInt32, site Int16, visitor Int32, moment DateTime, tree LowCardinality(String), ratio Float64, maybe Nullable(Int32),
    message String, tags Array(String), labels Map(String, String),
    INDEX range_ratio ratio TYPE minmax GRANULARITY 1,
    INDEX range_maybe maybe TYPE minmax GRANULARITY 1,
    INDEX range_pair (id, toDate(moment)) TYPE minmax GRANULARITY 3,
    INDEX set_pair (tree, site) TYPE set(0) GRANULARITY 2,
    INDEX set_full visitor TYPE set(7) GRANULARITY 1,
    INDEX bloom_visitor visitor TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX bloom_ratio ratio TYPE bloom_filter GRANULARITY 1,
    INDEX bloom_maybe maybe TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX bloom_tags tags TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX bloom_keys mapKeys(labels) TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX bloom_values mapValues(labels) TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX tokens message TYPE tokenbf_v1(64, 3, 7) GRANULARITY 1,
    INDEX ngrams message TYPE ngrambf_v1(3, 128, 2, 0) GRANULARITY 1
) ENGINE = MergeTree ORDER BY tuple() SETTINGS index_granularity = 8;
INSERT INTO skipping SELECT * FROM source;

CREATE TABLE hashes (
    id UInt32, i8 Int8, f32 Float32, u UUID, ip4 IPv4, ip6 IPv6, i128 Int128, u256 UInt256, fixed FixedString(4),
    state Enum8('low' = -1, 'high' = 1), instant DateTime64(3), day Date, coded LowCardinality(Nullable(String)),
    INDEX blooms (i8, f32, u, ip4, ip6, i128, u256, fixed, state, instant, day, coded) TYPE bloom_filter(0.0001) GRANULARITY 1,
    INDEX range_coded coded TYPE minmax GRANULARITY 1
) ENGINE = MergeTree ORDER BY tuple() SETTINGS index_granularity = 4;
INSERT INTO hashes SELECT
    number, -number, number / 2, toUUID(concat('00000000-0000-0000-0102-0000000000', toString(10 + number))), toIPv4(number),
    toIPv6(concat('2001:db8::', toString(number))), -number, bitShiftLeft(toUInt256(number), 140), toString(number),
    if(number = 9, 'low', 'high'), toDateTime64('2024-01-01 00:00:00', 3) + number / 2, toDate('2024-01-01') + number,
    if(number = 5, NULL, toString(number))
FROM numbers(16);

DROP TABLE source;
