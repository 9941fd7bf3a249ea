-- An Ordinary database has short paths, which are most of the fixture's size.
SET allow_deprecated_database_ordinary = 1;
CREATE DATABASE p ENGINE = Ordinary;
USE p;

-- The first part is older than the projections.
CREATE TABLE visits (
    id UInt32, site UInt8, at DateTime, user UInt32, kind LowCardinality(String), amount Nullable(Int32), page String,
    tags Array(UInt8), score Float64
) ENGINE = MergeTree ORDER BY id SAMPLE BY id
SETTINGS index_granularity = 64, min_rows_for_wide_part = 1000, min_bytes_for_wide_part = 0;

CREATE VIEW made AS SELECT number AS id, number % 3 AS site, toDateTime('2026-01-01 00:00:00') + number * 240 AS at,
    number * 7 % 401 AS user, ['view', 'buy'][1 + (number % 5 = 0)] AS kind, if(number % 11 = 0, NULL, number % 17) AS amount,
    concat('/', toString(number * 13 % 1009)) AS page, range(number % 3) AS tags, number % 4 / 2 AS score
FROM numbers(1800);

INSERT INTO visits SELECT * FROM made WHERE id < 600;
ALTER TABLE visits
    ADD PROJECTION daily (
        SELECT site, toDate(at) AS day, kind, count(*), sum(amount), avg(amount), min(page), max(kind), uniq(user), count(DISTINCT site),
            medianExact(score), sumIf(site, kind = 'buy'), sum(user + id) / count(amount), max(toHour(at)), countIf(at < now())
        GROUP BY site, day, kind),
    ADD PROJECTION total (SELECT sum(user), max(user)),
    ADD PROJECTION odd (SELECT count() GROUP BY user % 2, toHour(at)),
    ADD PROJECTION nullable (SELECT count() GROUP BY amount, score),
    ADD PROJECTION by_user (SELECT id, at, kind, tags, amount ORDER BY user, id),
    ADD PROJECTION by_page (SELECT _part_offset ORDER BY page),
    ADD PROJECTION filtered (SELECT id WHERE site = 1 ORDER BY score);
INSERT INTO visits SELECT * FROM made WHERE id >= 600;

CREATE TABLE merged (
    id UInt32, a UInt32, b UInt32, c UInt32,
    PROJECTION sums (SELECT b, sum(a), count() GROUP BY b), PROJECTION by_a (SELECT id ORDER BY a), PROJECTION by_c INDEX c TYPE basic
) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 16,
    lightweight_mutation_projection_mode = 'rebuild', enable_block_number_column = 1, enable_block_offset_column = 1;
CREATE VIEW small AS SELECT number AS id, number * 7 % 256 AS a, number % 4 AS b, number * 11 % 256 AS c FROM numbers(256);
INSERT INTO merged SELECT * FROM small WHERE id % 2 = 0;
INSERT INTO merged SELECT * FROM small WHERE id % 2 = 1;
OPTIMIZE TABLE merged FINAL;

CREATE TABLE deleted AS merged;
INSERT INTO deleted SELECT * FROM small;
CREATE TABLE patched AS deleted;
DELETE FROM deleted WHERE a < 10;

INSERT INTO patched SELECT * FROM small;
UPDATE patched SET a = 7, c = 7 WHERE id < 3;

CREATE TABLE redefined (id UInt32, a UInt32, b UInt32, c UInt32, PROJECTION sums (SELECT b, sum(a), count() GROUP BY b), PROJECTION by_a (SELECT id ORDER BY a))
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 16;
CREATE TABLE reattached AS redefined;

-- The part still has the old projections under the names of the new ones.
INSERT INTO redefined SELECT * FROM small;
SYSTEM STOP MERGES redefined;
ALTER TABLE redefined DROP PROJECTION by_a SETTINGS mutations_sync = 0, alter_sync = 0;
ALTER TABLE redefined ADD PROJECTION by_a (SELECT id ORDER BY a % 16, a) SETTINGS mutations_sync = 0, alter_sync = 0;

INSERT INTO reattached SELECT * FROM small;
ALTER TABLE reattached DETACH PARTITION tuple();
ALTER TABLE reattached DROP PROJECTION by_a, DROP PROJECTION sums;
ALTER TABLE reattached MODIFY COLUMN b Int8;
ALTER TABLE reattached ADD PROJECTION by_a (SELECT id ORDER BY bitXor(a, 85)), ADD PROJECTION sums (SELECT b, sum(a), count() GROUP BY b);
ALTER TABLE reattached ATTACH PARTITION tuple();

CREATE TABLE recomputed (id UInt32, m UInt32 MATERIALIZED id, PROJECTION total (SELECT sum(m))) ENGINE = MergeTree ORDER BY id;
INSERT INTO recomputed SELECT number FROM numbers(10);
ALTER TABLE recomputed MODIFY COLUMN m MATERIALIZED id + 1;
ALTER TABLE recomputed MATERIALIZE COLUMN m;

CREATE TABLE replacing (id UInt32, b UInt32, PROJECTION counts (SELECT b, count() GROUP BY b))
ENGINE = ReplacingMergeTree ORDER BY id SETTINGS deduplicate_merge_projection_mode = 'rebuild';
INSERT INTO replacing SELECT number, number % 2 FROM numbers(100);
INSERT INTO replacing SELECT number, 2 FROM numbers(50);

-- The second part is written in another zone.
CREATE TABLE zones (at DateTime, n UInt32, PROJECTION daily (SELECT toDate(at), count(), sum(n) GROUP BY toDate(at)))
ENGINE = MergeTree ORDER BY tuple();
INSERT INTO zones SELECT 1767225600 + number * 3600, number FROM numbers(100);
SET session_timezone = 'Asia/Tokyo';
CREATE TABLE eastern AS zones;
INSERT INTO eastern SELECT 1767225600 + number * 3600, number FROM numbers(100);
SET session_timezone = 'UTC';
ALTER TABLE zones ATTACH PARTITION tuple() FROM eastern;
DROP TABLE eastern SYNC;
