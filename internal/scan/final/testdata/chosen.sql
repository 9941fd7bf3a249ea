-- Tables on which FINAL's answer depends on the parts or the columns that a query chooses.

SET optimize_on_insert = 0;

CREATE TABLE months (k UInt8, month UInt8) ENGINE = ReplacingMergeTree PARTITION BY month ORDER BY k;
INSERT INTO months SELECT number, 1 FROM numbers(10);
INSERT INTO months SELECT number, 2 FROM numbers(4);
INSERT INTO months SELECT number, 2 FROM numbers(2);

CREATE TABLE wide_key (k UInt64, name String, a Int32, b Int32) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO wide_key VALUES (1, '', 1, 1), (2, '', 1, 1), (3, '', 1, 1), (4, '', 1, 1);
INSERT INTO wide_key VALUES (1, '', -1, -1), (2, '', -1, 1), (3, '', -1, 1);

CREATE TABLE narrow_key (k UInt32, a Int32) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO narrow_key VALUES (1, 1), (2, 1);
INSERT INTO narrow_key VALUES (1, -1);
