-- Tables of a server that moved from Tokyo to UTC. A table takes the session's zone when it is created or attached.

CREATE DATABASE moved;
CREATE VIEW source AS SELECT toUInt32(number) AS id, toUInt32(1706572800 + number * 2100) AS seconds, toUInt8(number * 7 % 5) AS site FROM numbers(160);

SET session_timezone = 'Asia/Tokyo';

CREATE TABLE moved.daily (id UInt32, moment DateTime, site UInt8) ENGINE = MergeTree ORDER BY (toDate(moment), site) SETTINGS index_granularity = 4;
CREATE TABLE moved.merged AS moved.daily;
CREATE TABLE moved.days (
    id UInt32, moment DateTime, site UInt8,
    INDEX hours toHour(moment) TYPE set(0) GRANULARITY 1,
    INDEX days toStartOfDay(moment) TYPE minmax GRANULARITY 1,
    INDEX dates toYYYYMMDD(moment) TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toDate(moment) ORDER BY id SETTINGS index_granularity = 4;
CREATE TABLE moved.latest (id UInt32, moment DateTime, site UInt8) ENGINE = ReplacingMergeTree(id)
PARTITION BY toYYYYMM(moment) ORDER BY (toDate(moment), site) SETTINGS index_granularity = 2;
CREATE TABLE moved.suffix (id UInt32, moment DateTime, site UInt8) ENGINE = ReplacingMergeTree(id)
PRIMARY KEY site ORDER BY (site, toHour(moment)) SETTINGS index_granularity = 4;
CREATE TABLE moved.monthly (id UInt32, moment DateTime, site UInt8) ENGINE = ReplacingMergeTree(id)
PARTITION BY toYYYYMM(moment) ORDER BY site;

INSERT INTO moved.daily SELECT * FROM source WHERE id % 3 > 0;
INSERT INTO moved.merged SELECT * FROM source WHERE id % 3 > 0;
INSERT INTO moved.days SELECT * FROM source WHERE id % 3 > 0 AND id < 60;
INSERT INTO moved.latest SELECT * FROM source WHERE id % 3 > 0;
INSERT INTO moved.suffix SELECT * FROM source WHERE id % 3 > 0;
INSERT INTO moved.monthly SELECT * FROM source WHERE id % 3 > 0;

-- Only one row, which no sample meets, has another day in UTC.
CREATE TABLE moved.rare (id UInt32, moment DateTime) ENGINE = MergeTree ORDER BY (toDate(moment), id) SETTINGS index_granularity = 2;
INSERT INTO moved.rare SELECT number, 1706583600 + intDiv(number, 512) * 86400 - if(number = 1025, 36000, 0) FROM numbers(1536);

-- The two rows in the middle have one key in UTC.
CREATE TABLE moved.twins (site UInt8, moment DateTime) ENGINE = ReplacingMergeTree ORDER BY (site, toDate(moment));
INSERT INTO moved.twins VALUES (1, '2024-01-30 12:00:00'), (2, '2024-01-30 23:00:00'), (2, '2024-01-31 01:00:00'), (3, '2024-01-30 12:00:00');

CREATE TABLE moved.stamped (id UInt32, moment DateTime, day Date MATERIALIZED toDate(moment)) ENGINE = MergeTree ORDER BY id;
INSERT INTO moved.stamped SELECT id, seconds FROM source;
ALTER TABLE moved.stamped ADD COLUMN hour UInt8 DEFAULT toHour(moment);

SET session_timezone = 'UTC';
DETACH DATABASE moved SYNC;
ATTACH DATABASE moved;

INSERT INTO moved.daily SELECT * FROM source WHERE id % 3 = 0;
INSERT INTO moved.merged SELECT * FROM source WHERE id % 3 = 0;
INSERT INTO moved.days SELECT * FROM source WHERE id % 3 = 0 AND id < 60;
INSERT INTO moved.latest SELECT * FROM source WHERE id % 3 = 0;
INSERT INTO moved.suffix SELECT * FROM source WHERE id % 3 = 0;
INSERT INTO moved.monthly SELECT * FROM source WHERE id % 3 = 0;
OPTIMIZE TABLE moved.merged FINAL;

-- Written in UTC, with days of the writer's own choice.
CREATE TABLE moved.given (id UInt32, moment DateTime, day Date DEFAULT toDate(moment)) ENGINE = MergeTree
PARTITION BY toYYYYMM(moment) ORDER BY toDate(moment);
INSERT INTO moved.given SELECT id, seconds, toDate(seconds) + id % 3 - 1 FROM source;

DROP VIEW source;
