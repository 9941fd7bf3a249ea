CREATE TABLE tiny (
    k UInt32, s String, l LowCardinality(String), ln LowCardinality(Nullable(String)), al Array(LowCardinality(String)),
    n Nested(a UInt8, b String), t Tuple(a UInt8, b String), m Map(String, UInt8), o Nullable(Float32), f FixedString(2),
    at DateTime('Asia/Tokyo'), st AggregateFunction(sum, UInt32), twice UInt64 ALIAS k * 2, made UInt8 MATERIALIZED 7
) ENGINE = TinyLog;
CREATE TABLE log AS tiny ENGINE = Log;
CREATE TABLE stripes AS tiny ENGINE = StripeLog;
CREATE VIEW made AS
SELECT number AS k, toString(number) AS s, toString(number % 3) AS l, if(number % 2, NULL, 'x') AS ln, arrayMap(toString, range(number % 3)) AS al,
    range(number % 2) AS na, arrayMap(toString, na) AS nb, (number, 'x') AS t, map('a', number) AS m, nullIf(number, 2) AS o, 'ab' AS f,
    1700000000 + number AS at, initializeAggregation('sumState', toUInt32(number)) AS st
FROM numbers(6);
INSERT INTO tiny SELECT * FROM made WHERE k = 0;
INSERT INTO tiny SELECT * FROM made WHERE k IN (1, 2, 3);
INSERT INTO tiny SELECT * FROM made WHERE k > 3;
INSERT INTO log SELECT * FROM made WHERE k = 0;
INSERT INTO log SELECT * FROM made WHERE k IN (1, 2, 3);
INSERT INTO log SELECT * FROM made WHERE k > 3;
INSERT INTO stripes SELECT * FROM made WHERE k = 0;
INSERT INTO stripes SELECT * FROM made WHERE k IN (1, 2, 3);
INSERT INTO stripes SELECT * FROM made WHERE k > 3;

-- Chunks, blocks and frames that end in different rows, and strings that outgrow a window.
CREATE TABLE long (k UInt8, l LowCardinality(String), a Array(LowCardinality(String)), s String) ENGINE = TinyLog;
CREATE TABLE long_stripes AS long ENGINE = StripeLog;
INSERT INTO long SELECT number % 5, toString(number % 7), arrayMap(toString, range(number % 3)), repeat('abc', if(number = 70000, 900000, 1)) FROM numbers(150000);
INSERT INTO long VALUES (1, 'last', [], '');
INSERT INTO long_stripes SELECT * FROM long;

CREATE TABLE mixed (v Variant(String, UInt8)) ENGINE = StripeLog;
INSERT INTO mixed VALUES (1), ('a'), (NULL);

CREATE TABLE allowed (k UInt8, s String) ENGINE = Set;
INSERT INTO allowed VALUES (1, '1'), (1, '1');
INSERT INTO allowed VALUES (4, '4'), (5, 'other');

CREATE TABLE in_memory (k UInt8) ENGINE = Memory;
INSERT INTO in_memory VALUES (1), (2);
BACKUP TABLE tiny, TABLE log, TABLE stripes, TABLE in_memory, TABLE allowed TO File('all');
