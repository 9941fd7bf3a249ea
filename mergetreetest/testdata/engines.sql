-- What an INSERT does to tables that merge rows, and to materialized views.
CREATE TABLE replacing (k UInt8, version UInt8, deleted UInt8, s String) ENGINE = ReplacingMergeTree(version, deleted) ORDER BY k SETTINGS min_bytes_for_wide_part = 1000000;
INSERT INTO replacing VALUES (1, 2, 1, 'a'), (1, 1, 0, 'b'), (2, 1, 0, 'c'), (2, 1, 0, 'd');
INSERT INTO replacing SETTINGS optimize_on_insert = 0 VALUES (3, 1, 0, 'e'), (3, 2, 0, 'f');

CREATE TABLE collapsing (k UInt8, v UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY k SETTINGS min_bytes_for_wide_part = 1000000;
INSERT INTO collapsing VALUES (1, 1, -1), (2, 1, -1), (2, 2, 1), (3, 1, 1), (3, 1, -1), (4, 1, 1), (4, 2, -1), (4, 3, -1), (4, 4, 1), (6, 1, -1), (6, 2, -1), (7, 1, 1), (7, 2, 1);
INSERT INTO collapsing VALUES (8, 1, 1), (8, 1, -1);
INSERT INTO collapsing VALUES (9, 1, 1);

CREATE TABLE versioned (k UInt8, version UInt8, sign Int8, v UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY k SETTINGS min_bytes_for_wide_part = 1000000;
INSERT INTO versioned VALUES (1, 2, 1, 0), (1, 1, -1, 1), (2, 1, -1, 2), (2, 1, 1, 3), (3, 1, 1, 4), (3, 1, 1, 5), (3, 1, -1, 6);

CREATE TABLE summing (k UInt8, p UInt8, v Int8, s String) ENGINE = SummingMergeTree PARTITION BY p ORDER BY k SETTINGS min_bytes_for_wide_part = 1000000;
INSERT INTO summing VALUES (1, 1, 0, 'a'), (2, 1, 1, 'b'), (2, 1, 2, 'c'), (2, 2, 4, 'd'), (3, 1, 1, 'e'), (3, 1, -1, 'f');

CREATE TABLE coalescing (k UInt8, a Nullable(UInt8), b Nullable(String)) ENGINE = CoalescingMergeTree ORDER BY k SETTINGS min_bytes_for_wide_part = 1000000;
INSERT INTO coalescing VALUES (1, 1, NULL), (1, NULL, 'x'), (2, NULL, NULL);

CREATE DATABASE site COMMENT 'visits';
USE site;
CREATE TABLE intake (user UInt32, page String, ms UInt32 DEFAULT 10) ENGINE = Null;
CREATE TABLE hits (user UInt32, page String, ms UInt32, slow MATERIALIZED ms > 50) ENGINE = MergeTree ORDER BY user SETTINGS min_bytes_for_wide_part = 1000000;
CREATE TABLE pages (page String, users AggregateFunction(uniq, UInt32), worst SimpleAggregateFunction(max, UInt32), origin String DEFAULT 'view')
ENGINE = AggregatingMergeTree ORDER BY (page, origin) SETTINGS min_bytes_for_wide_part = 1000000;
CREATE MATERIALIZED VIEW take TO hits AS SELECT page, user, ms FROM intake WHERE page != '';
CREATE MATERIALIZED VIEW tally TO pages AS SELECT page, uniqState(user) AS users, max(ms) AS worst FROM hits GROUP BY page;
INSERT INTO intake VALUES (1, '/', 70), (2, '/', DEFAULT), (2, '', 5), (1, '/about', 20);
CREATE MATERIALIZED VIEW slowness ENGINE = SummingMergeTree ORDER BY user POPULATE AS SELECT user, toUInt64(slow) + 1 AS score FROM hits;
INSERT INTO hits VALUES (3, '/', 99), (3, '/', 1);
CREATE VIEW default.busy AS WITH counted AS (SELECT user, count() AS n FROM hits GROUP BY user) SELECT * FROM counted WHERE n > (SELECT 1 FROM pages LIMIT 1);
CREATE TABLE copied ENGINE = MergeTree ORDER BY page AS SELECT page, ms * 2 AS doubled FROM hits;
CREATE TABLE twin AS hits;
CREATE TABLE IF NOT EXISTS twin (other UInt8) ENGINE = MergeTree ORDER BY other;
INSERT INTO twin SELECT * FROM hits WHERE slow;
