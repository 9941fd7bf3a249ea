-- One of each thing that the system tables describe.
CREATE DATABASE app UUID '00000000-0000-4000-8000-000000000001' COMMENT 'the app';
CREATE TABLE app.visits UUID '00000000-0000-4000-8000-000000000002' (
    day Date, id UInt64 STATISTICS(uniq, minmax), page LowCardinality(String) COMMENT 'its path', tags Array(Nullable(String)), rare UInt32 DEFAULT 0,
    note String TTL day + INTERVAL 50 YEAR, `n.a` Array(UInt8), `n.b` Array(UInt8),
    INDEX pages page TYPE set(10) GRANULARITY 2, INDEX both (id, rare) TYPE minmax,
    PROJECTION by_page (SELECT page, count() GROUP BY page, toMonth(day)), PROJECTION by_id (SELECT * ORDER BY id, lower(page)),
    CONSTRAINT positive CHECK id >= 0
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, intHash32(id)) SAMPLE BY intHash32(id)
TTL day + INTERVAL 60 YEAR, day + INTERVAL 40 YEAR RECOMPRESS CODEC(ZSTD(3)), day + INTERVAL 55 YEAR DELETE WHERE id = 7
SETTINGS min_bytes_for_wide_part = 0, min_rows_for_wide_part = 50;
INSERT INTO app.visits SELECT toDate('2026-01-01') + number % 20, number, toString(number % 3), ['a', NULL], 0, 'x', [1], [2] FROM numbers(100);
INSERT INTO app.visits (day, id) VALUES ('2026-02-01', 1);

CREATE TABLE app.pages UUID '00000000-0000-4000-8000-000000000003' (id UInt64, title String, hits UInt8) ENGINE = ReplacingMergeTree ORDER BY id;
INSERT INTO app.pages VALUES (1, 'home', 1);
ALTER TABLE app.pages UPDATE title = 'it''s home' WHERE id = 1, DELETE WHERE id = 2 SETTINGS mutations_sync = 1;
INSERT INTO app.pages VALUES (3, 'help', 1);
SYSTEM STOP MERGES app.pages;
ALTER TABLE app.pages DELETE WHERE title = decrypt('aes-128-ecb', title, 'sixteen byte key') SETTINGS mutations_sync = 0;

CREATE DICTIONARY app.titles UUID '00000000-0000-4000-8000-000000000004' (id UInt64, title String DEFAULT '?' INJECTIVE) PRIMARY KEY id
SOURCE(CLICKHOUSE(DB 'app' TABLE 'pages')) LIFETIME(MIN 10 MAX 20) LAYOUT(HASHED()) COMMENT 'by id';
CREATE TABLE app.daily UUID '00000000-0000-4000-8000-000000000005' (day Date, n UInt64, title String DEFAULT dictGet('app.titles', 'title', n)) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW app.feed UUID '00000000-0000-4000-8000-000000000006' TO app.daily AS SELECT day, count() AS n FROM app.visits JOIN app.pages USING id GROUP BY day;
CREATE MATERIALIZED VIEW app.ids UUID '00000000-0000-4000-8000-000000000007' ENGINE = MergeTree ORDER BY id AS SELECT id FROM (SELECT * FROM app.pages);
CREATE VIEW app.since UUID '00000000-0000-4000-8000-000000000008' AS SELECT id FROM app.visits WHERE day >= {first:Date} AND id != {but:UInt64};
CREATE VIEW app.owned UUID '00000000-0000-4000-8000-000000000009' DEFINER = default SQL SECURITY DEFINER AS SELECT id FROM app.visits COMMENT 'mine';
CREATE TABLE app.lines UUID '00000000-0000-4000-8000-00000000000a' (s String) ENGINE = Log;
INSERT INTO app.lines VALUES ('one');
CREATE TABLE app.sink UUID '00000000-0000-4000-8000-00000000000b' (s String) ENGINE = Null;
CREATE TABLE app.shapes UUID '00000000-0000-4000-8000-00000000000c' (
    a UInt8, b UInt8, PROJECTION i INDEX b TYPE basic, PROJECTION s (SELECT a, b ORDER BY b) WITH SETTINGS (index_granularity = 7),
    PROJECTION t (SELECT sum(a)), PROJECTION u (SELECT a + 1 AS x, sum(b) GROUP BY x), PROJECTION w (SELECT * ORDER BY (b, a * 2))
) ENGINE = MergeTree PARTITION BY a ORDER BY tuple() SETTINGS assign_part_uuids = 1, add_minmax_index_for_numeric_columns = 1;
INSERT INTO app.shapes VALUES (1, 2), (3, 4);
ALTER TABLE app.shapes DETACH PARTITION 3;
INSERT INTO app.pages VALUES (4, 'about', 1);
