SET optimize_on_insert = 0;

CREATE TABLE replacing (k UInt16, p UInt8, s String) ENGINE = ReplacingMergeTree PARTITION BY p ORDER BY k SETTINGS index_granularity = 4;
INSERT INTO replacing SELECT number, 2, 'first' FROM numbers(400);
OPTIMIZE TABLE replacing FINAL;
INSERT INTO replacing SELECT intDiv(number, 9) * 3, 2, concat('second ', toString(number)) FROM numbers(300);
INSERT INTO replacing SELECT number * 7, 1, 'other partition' FROM numbers(20);

CREATE TABLE versions (a String, b Nullable(Int16), at DateTime, version UInt8, gone UInt8, n UInt16) ENGINE = ReplacingMergeTree(version, gone)
PRIMARY KEY (a, b) ORDER BY (a, b, toDate(at)) SETTINGS index_granularity = 4, allow_nullable_key = 1;
INSERT INTO versions SELECT toString(number % 7), nullIf(number % 11, 3), number * 900, number % 4, number % 5 = 0, number FROM numbers(300);
INSERT INTO versions SELECT toString(number % 5), nullIf(number % 13, 3), number * 700, number % 3, number % 6 = 0, number FROM numbers(300);
DELETE FROM versions WHERE n % 10 = 1;

CREATE TABLE reversed (a UInt8, b UInt16, n UInt16) ENGINE = ReplacingMergeTree ORDER BY (a, b DESC) SETTINGS index_granularity = 4, allow_experimental_reverse_key = 1;
INSERT INTO reversed SELECT number % 2, number % 90, number FROM numbers(200);
INSERT INTO reversed SELECT number % 3, number % 70, number FROM numbers(200, 200);

CREATE TABLE keyless (n UInt8) ENGINE = ReplacingMergeTree ORDER BY tuple() SETTINGS index_granularity = 2, allow_suspicious_indices = 1;
INSERT INTO keyless SELECT number FROM numbers(100);
