SET optimize_on_insert = 0;

CREATE TABLE collapsing (k UInt8, sign Int8, n UInt16) ENGINE = CollapsingMergeTree(sign) ORDER BY k SETTINGS index_granularity = 4;
INSERT INTO collapsing SELECT number % 60, if(cityHash64(number) % 2, 1, -1), number FROM numbers(150);
INSERT INTO collapsing VALUES (200, -1, 1), (200, 1, 2);
OPTIMIZE TABLE collapsing FINAL;
INSERT INTO collapsing VALUES (200, -1, 3), (200, -1, 4), (200, 1, 5);
INSERT INTO collapsing SELECT number % 70, if(cityHash64(number) % 2, 1, -1), number FROM numbers(150, 200);

CREATE TABLE versioned (k UInt8, sign Int8, version UInt8, n UInt16) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY k SETTINGS index_granularity = 4;
INSERT INTO versioned SELECT number % 20, if(cityHash64(number) % 2, 1, -1), number % 3, number FROM numbers(150);
INSERT INTO versioned VALUES (200, 1, 1, 1001), (200, 1, 1, 1002);
OPTIMIZE TABLE versioned FINAL;
INSERT INTO versioned VALUES (200, -1, 1, 1003), (200, -1, 1, 1004);
INSERT INTO versioned SELECT number % 25, if(cityHash64(number) % 2, 1, -1), number % 2, number FROM numbers(150, 100);

-- A merged part, with a cancelling row and a state, between two that are not merged.
CREATE TABLE sandwich (k UInt8, sign Int8, n UInt16) ENGINE = CollapsingMergeTree(sign) ORDER BY k;
INSERT INTO sandwich VALUES (1, 1, 1), (1, 1, 2);
INSERT INTO sandwich SETTINGS optimize_on_insert = 1 VALUES (1, -1, 3), (1, 1, 4), (2, -1, 5), (2, 1, 6);
INSERT INTO sandwich VALUES (1, -1, 7), (1, -1, 8), (1, -1, 9), (2, -1, 10), (2, -1, 11), (2, 1, 12);
