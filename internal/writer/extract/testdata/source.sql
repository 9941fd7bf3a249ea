-- A server with one of most things that an extract has to deal with.
SET flatten_nested = 1, allow_suspicious_variant_types = 1;
CREATE DATABASE shop COMMENT 'the shop';
CREATE DATABASE `odd db.x`;
CREATE FUNCTION with_tax AS x -> x * 1.25;

CREATE TABLE shop.types (
    id UInt32, day Date, at DateTime64(3, 'Asia/Tokyo') CODEC(Delta, ZSTD(3)), amount Decimal(38, 4), huge Int256, half BFloat16, clock Time64(3),
    key UUID, v4 IPv4, v6 IPv6, kind Enum8('a' = 1, 'b' = 2), code FixedString(3), text String CODEC(ZSTD), tag LowCardinality(Nullable(String)),
    maybe Nullable(Float64), lists Array(Array(Nullable(UInt8))), pairs Map(LowCardinality(String), Array(Int8)), record Tuple(a UInt8, `b c` String),
    items Nested(name String, count UInt8), place Point, area MultiPolygon, either Variant(String, UInt8, Array(UInt8)),
    anything Dynamic(max_types = 2), doc JSON(max_dynamic_paths = 2, n UInt8), bits QBit(Float32, 9), narrow_bits QBit(BFloat16, 3),
    users AggregateFunction(uniq, UInt64), sums AggregateFunction(sumMap, Array(UInt8), Array(UInt64)), top SimpleAggregateFunction(max, UInt8),
    INDEX by_text text TYPE tokenbf_v1(64, 2, 0) GRANULARITY 2, INDEX by_kind kind TYPE set(3) GRANULARITY 1, INDEX by_maybe maybe TYPE minmax GRANULARITY 3
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id SETTINGS index_granularity = 8;
INSERT INTO shop.types SELECT n, toDate('2025-01-20') + n, toDateTime64(1e9 + n / 7, 3), n / 3, -toInt256(n) * 1000000000000000000, n / 4, toTime64(n * 1.5, 3),
    reinterpretAsUUID(sipHash128(n)), toIPv4(n * 1000), toIPv6('::' || toString(n)), n % 2 + 1, toString(n), 'text ' || toString(n), if(n % 3 = 0, NULL, toString(n % 4)),
    if(n % 5 = 0, NULL, n / 8), [range(n % 3), [NULL]], map('k', [-toInt8(n)]), (n, 'x'), arrayMap(i -> toString(i), range(n % 3)), range(n % 3), (n, 1), [[[(0, 0), (n, 0), (n, n)]]],
    multiIf(n % 4 = 0, NULL, n % 4 = 1, toString(n)::Variant(String, UInt8, Array(UInt8)), n % 4 = 2, toUInt8(n)::Variant(String, UInt8, Array(UInt8)), [toUInt8(n)]::Variant(String, UInt8, Array(UInt8))),
    multiIf(n % 4 = 0, NULL, n % 4 = 1, 'x'::Dynamic, n % 4 = 2, n::Dynamic, [n]::Dynamic),
    format('{{"n":{},"p{}":"s","deep":{{"list":[{{"z":1}}]}}}}', n, n % 4), arrayMap(i -> i * n - 3.5, range(9)), [n, -1, 0.5],
    arrayReduce('uniqState', [n, n + 1]), arrayReduce('sumMapState', [[toUInt8(n % 2)]], [[n]]), n
    FROM (SELECT number AS n FROM numbers(30));
CREATE TABLE shop.wide ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 8, min_bytes_for_wide_part = 0
    AS SELECT id, text, tag, lists, anything, users FROM shop.types;

CREATE TABLE shop.users (id UInt32, name String, version UInt8) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 16;
INSERT INTO shop.users SELECT number, 'first', 1 FROM numbers(100);
INSERT INTO shop.users SELECT number * 2, 'second', 2 FROM numbers(50);
CREATE DICTIONARY shop.names (id UInt32, name String) PRIMARY KEY id
    SOURCE(CLICKHOUSE(USER 'default' PASSWORD '' QUERY 'SELECT id, name FROM shop.users FINAL')) LIFETIME(0) LAYOUT(HASHED());

CREATE TABLE shop.orders (
    id UInt32, user_id UInt32, at DateTime, note String CODEC(NONE), luck UInt32 MATERIALIZED rand(), buyer String ALIAS dictGet('shop.names', 'name', user_id),
    INDEX by_note note TYPE minmax GRANULARITY 1, PROJECTION per_user (SELECT user_id, count() GROUP BY user_id), PROJECTION by_time (SELECT id, note ORDER BY at)
) ENGINE = MergeTree PARTITION BY toStartOfMonth(at) ORDER BY (toDate(at), id) TTL at + INTERVAL 50 YEAR SETTINGS index_granularity = 16;
CREATE MATERIALIZED VIEW shop.daily ENGINE = SummingMergeTree ORDER BY day AS SELECT toDate(at) AS day, count() AS orders FROM shop.orders GROUP BY day;
CREATE VIEW shop.a_view AS SELECT buyer, count() AS n FROM shop.orders WHERE user_id IN (SELECT id FROM shop.users) GROUP BY buyer;
INSERT INTO shop.orders (id, user_id, at, note) SELECT number, number % 50, toDateTime('2025-01-25 00:00:00') + number * 20000, if(number % 2, 'public', 'zz private') FROM numbers(100);

CREATE TABLE `odd db.x`.`changed/t` (id UInt32, old UInt8, gone String CODEC(NONE), n UInt8) ENGINE = MergeTree ORDER BY id
    SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1;
INSERT INTO `odd db.x`.`changed/t` SELECT number, number, 'zz dropped', 0 FROM numbers(20);
DELETE FROM `odd db.x`.`changed/t` WHERE id < 3;
UPDATE `odd db.x`.`changed/t` SET n = 7 WHERE id = 5;
SYSTEM STOP MERGES `odd db.x`.`changed/t`;
ALTER TABLE `odd db.x`.`changed/t` DROP COLUMN gone, RENAME COLUMN old TO new SETTINGS mutations_sync = 0, alter_sync = 0;
ALTER TABLE `odd db.x`.`changed/t` DELETE WHERE id = 9 SETTINGS mutations_sync = 0;

CREATE TABLE journal (id UInt32, line String) ENGINE = Log;
CREATE TABLE stripes (id UInt32, line String) ENGINE = StripeLog;
CREATE TABLE allowed (id UInt32) ENGINE = Set;
CREATE TABLE rates (id UInt32, rate UInt8) ENGINE = Join(ANY, LEFT, id);
CREATE TABLE volatile (id UInt32) ENGINE = Memory;
INSERT INTO journal SELECT number, toString(number) FROM numbers(10);
INSERT INTO stripes SELECT * FROM journal;
INSERT INTO allowed SELECT number FROM numbers(10);
INSERT INTO rates SELECT number, number * 2 FROM numbers(10);
