SELECT number AS n, 'a日本\tb' AS s, 'x\nyy' AS lines FROM numbers(2) GROUP BY n WITH TOTALS ORDER BY n
SELECT number AS n, 'é😀' AS s, toDate(0) AS d, if(n = 0, NULL, 1.5) AS z, [1] AS a, 'x\nyy' AS lines FROM numbers(2) GROUP BY n WITH TOTALS ORDER BY n
SELECT 1 AS a, 12345678 AS n
SELECT 12345678 AS n, 'é😀' AS e, 'a\nb\n' AS s
SELECT if(number = 0, NULL, 2000000.5) AS n FROM numbers(2)
SELECT 1 AS a WHERE 0
SELECT number, 'a' AS s FROM numbers(50)
SELECT toDateTime(0, 'UTC') AS the_time_and_the_date, toIPv4(1) AS an_address, true AS boolean, 'a'::Enum8('a' = 1) AS enum, 1.5::Decimal(5, 2) AS decimal, toLowCardinality(1) AS low, (1, 2) AS unnamed, NULL AS nothing, toIntervalDay(1) AS span
SELECT 1 AS a, 'x\ty' AS t, 'abcdefghij\t' AS u, 'a\x01b\x1b[31mc\xff' AS v
SELECT [(1, [2, 3])::Tuple(a Int8, b Array(Int8))] AS a, ((1, 'x:{"'), NULL, map('k', 1))::Tuple(p Tuple(x Int8, y String), r Nullable(Int8), m Map(String, Int8)) AS b
SELECT 1 AS a, 2 AS b, 3 AS c, 4000000 AS d, repeat('x', 246) AS e
SELECT repeat('x', 260) AS a, 1 AS b
