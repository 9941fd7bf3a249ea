-- Every kind of database, table and view.
SET allow_deprecated_database_ordinary = 1, allow_deprecated_syntax_for_merge_tree = 1, allow_suspicious_primary_key = 1;

CREATE TABLE events UUID 'eeeeeeee-0000-4000-8000-000000000001' (
    id UInt32 COMMENT 'from one', day Date, price Decimal(9, 2) CODEC(ZSTD(1)), twice UInt64 ALIAS id * 2, tags Nested(name String),
    INDEX doubled twice TYPE minmax GRANULARITY 4
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) PRIMARY KEY day ORDER BY (day, id DESC)
SETTINGS index_granularity = 4, allow_experimental_reverse_key = 1;
CREATE TABLE totals (day Date, seen UInt64) ENGINE = SummingMergeTree(seen) ORDER BY day;
CREATE MATERIALIZED VIEW same TO totals AS SELECT day, count() AS seen FROM events GROUP BY day;
CREATE MATERIALIZED VIEW narrower TO totals AS SELECT day, toUInt8(1) AS seen FROM events WHERE 0;
CREATE MATERIALIZED VIEW inner ENGINE = ReplacingMergeTree ORDER BY id AS SELECT id FROM events;
CREATE VIEW recent AS SELECT id FROM events WHERE day > '2024-01-31';
CREATE TABLE journal (line String) ENGINE = Log;

INSERT INTO events (id, day) VALUES (1, '2024-01-01'), (2, '2024-01-02');
INSERT INTO events (id, day) VALUES (3, '2024-01-03');
OPTIMIZE TABLE events FINAL;
INSERT INTO events (id, day) VALUES (4, '2024-02-01');
INSERT INTO events (id, day) VALUES (5, '2024-03-01');
ALTER TABLE events DETACH PARTITION 202403;

CREATE TABLE versioned (k UInt8, sign Int8, ver UInt8) ENGINE = VersionedCollapsingMergeTree(sign, ver) ORDER BY k;
CREATE TABLE latest (k UInt8, ver UInt8, gone UInt8) ENGINE = ReplacingMergeTree(ver, gone) ORDER BY k
SETTINGS add_minmax_index_for_numeric_columns = 1;

CREATE DATABASE `old-db` ENGINE = Ordinary;
CREATE TABLE `old-db`.`t.é` (day Date, k UInt8, ver UInt8) ENGINE = ReplacingMergeTree(day, intHash32(k), (k, intHash32(k)), 32, ver);
CREATE MATERIALIZED VIEW `old-db`.keys ENGINE = MergeTree ORDER BY k AS SELECT k FROM `old-db`.`t.é`;
INSERT INTO `old-db`.`t.é` VALUES ('2018-04-20', 1, 1), ('2018-04-22', 2, 1);

CREATE TABLE `old-db`.away (id UInt8) ENGINE = MergeTree ORDER BY id;
DETACH TABLE `old-db`.away PERMANENTLY;

ALTER TABLE events FREEZE WITH NAME 'frozen';
