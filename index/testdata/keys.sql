-- Primary and partition keys, over granules of a few rows.

CREATE TABLE source ENGINE = Memory AS SELECT
    toUInt32(number) AS id,
    toInt16(intDiv(number, 40)) - 3 AS site,
    toInt32(intHash32(number) % 200) - 100 AS visitor,
    toDateTime('2024-01-30 00:00:00') + number * 1200 AS moment,
    ['ash', 'ashen', 'birch', 'cedar', 'élm', 'fir_1', 'fir%', ''][1 + intDiv(number, 10) % 8] AS tree,
    multiIf(number % 37 = 5, nan, number = 100, -0., number = 200, 0., number = 300, inf, number / 4 - 20.1) AS ratio,
    if(number % 29 = 3 OR number BETWEEN 64 AND 79, NULL, toInt32(intDiv(number, 5))) AS maybe
FROM numbers(320);

CREATE TABLE sorted ENGINE = MergeTree ORDER BY (site, visitor, id) SETTINGS index_granularity = 8
AS SELECT id, site, visitor FROM source;

CREATE TABLE reversed ENGINE = MergeTree ORDER BY (site DESC, maybe DESC, id)
SETTINGS index_granularity = 8, allow_nullable_key = 1, allow_experimental_reverse_key = 1
AS SELECT id, site, maybe FROM source;

CREATE TABLE odd_keys ENGINE = MergeTree ORDER BY (tree, maybe, ratio) SETTINGS index_granularity = 8, allow_nullable_key = 1
AS SELECT id, tree, maybe, ratio FROM source;

CREATE TABLE floats ENGINE = MergeTree ORDER BY ratio SETTINGS index_granularity = 4
AS SELECT id, ratio FROM source;

CREATE TABLE computed ENGINE = MergeTree PARTITION BY toYYYYMM(moment) ORDER BY (toDate(moment), bitXor(site, 5), intDiv(visitor, 10))
SETTINGS index_granularity = 8
AS SELECT id, moment, site, visitor FROM source;

CREATE TABLE hourly ENGINE = MergeTree ORDER BY toStartOfHour(moment) SETTINGS index_granularity = 8
AS SELECT id, moment FROM source;

CREATE TABLE remainders (id UInt32, n Int32) ENGINE = MergeTree PARTITION BY n % 200 ORDER BY id;
INSERT INTO remainders VALUES (1, -199), (2, 57), (3, 257), (4, 3);

CREATE TABLE buckets ENGINE = MergeTree PARTITION BY site % 2 ORDER BY tuple() AS SELECT id, site FROM source;

DROP TABLE source;
