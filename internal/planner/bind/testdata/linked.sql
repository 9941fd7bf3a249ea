CREATE TABLE m1 (k UInt8, s String, x UInt8 DEFAULT 7, next UInt16 ALIAS k + 1, t Tuple(a UInt8, b UInt8))
ENGINE = ReplacingMergeTree ORDER BY k SAMPLE BY k SETTINGS index_granularity = 2;
CREATE TABLE m2 (k UInt16, s String, y String) ENGINE = MergeTree ORDER BY k SAMPLE BY k;
CREATE TABLE m3 (k UInt8, z Nullable(UInt8)) ENGINE = Log;
INSERT INTO m1 (k, s, t) VALUES (1, 'old', (1, 2)), (2, 'b', (3, 4)), (3, 'c', (5, 6)), (100, 'd', (0, 0)), (200, 'e', (0, 0)), (250, 'f', (0, 0));
INSERT INTO m1 (k, s) VALUES (1, 'new');
INSERT INTO m2 VALUES (300, 'g', 'y'), (60000, 'h', 'y');
INSERT INTO m3 VALUES (9, 9);

CREATE TABLE both (k UInt16, s String, x UInt8 DEFAULT 9, far UInt32 ALIAS k + 100, t Tuple(a UInt8, b UInt8)) ENGINE = Merge(currentDatabase(), '^m[12]$');
CREATE TABLE top (k UInt16) ENGINE = Merge(REGEXP('^def'), '^(both|top|m3)$');
CREATE TABLE none (k UInt8) ENGINE = Merge('default', '^nothing');
CREATE TABLE buffered (k UInt32, q UInt8 DEFAULT 3, far UInt32 ALIAS k + 100) ENGINE = Buffer('default', 'm1', 1, 10, 10, 10, 10, 1000, 1000);
CREATE TABLE sink (k UInt8) ENGINE = Null;
