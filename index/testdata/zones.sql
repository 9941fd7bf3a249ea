-- Keys that were computed at UTC+5:45, in columns that name no zone.

SET session_timezone = 'Asia/Kathmandu';

CREATE TABLE source ENGINE = Memory AS
SELECT toUInt32(number) AS id, toUInt32(1706572800 + number * 1200) AS seconds FROM numbers(640);

CREATE TABLE daily (id UInt32, moment DateTime) ENGINE = MergeTree ORDER BY (toDate(moment), id) SETTINGS index_granularity = 8;
INSERT INTO daily SELECT * FROM source;

CREATE TABLE precise (id UInt32, moment DateTime64(3)) ENGINE = MergeTree PARTITION BY toYear(moment)
ORDER BY (toDate(moment), id) SETTINGS index_granularity = 8;
INSERT INTO precise SELECT id, toDateTime(seconds) FROM source;

-- The key of the last row wraps around, to before the others.
CREATE TABLE wrapped (id UInt32, moment DateTime64(3)) ENGINE = MergeTree ORDER BY toDate(moment) SETTINGS index_granularity = 1;
INSERT INTO wrapped VALUES (1, '2000-01-01 12:00:00'), (2, '2010-01-01 12:00:00'), (3, '2024-01-01 12:00:00'), (4, '2160-01-01 12:00:00');

CREATE TABLE hourly (id UInt32, moment DateTime) ENGINE = MergeTree ORDER BY toStartOfHour(moment) SETTINGS index_granularity = 2;
INSERT INTO hourly SELECT * FROM source WHERE id < 200;

CREATE TABLE counted (id UInt32, moment UInt32) ENGINE = MergeTree ORDER BY (toDate(moment), id) SETTINGS index_granularity = 8;
INSERT INTO counted SELECT * FROM source;

CREATE TABLE monthly (
    id UInt32, moment DateTime,
    INDEX hours toHour(moment) TYPE set(0) GRANULARITY 1,
    INDEX days toStartOfDay(moment) TYPE minmax GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toYYYYMM(moment) ORDER BY tuple() SETTINGS index_granularity = 8;
INSERT INTO monthly SELECT * FROM source;

DROP TABLE source;
