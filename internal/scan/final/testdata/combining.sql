SET optimize_on_insert = 0;

CREATE TABLE summing (k UInt8, p UInt8, small Int8, maybe Nullable(Int32), f Float32, money Decimal(18, 2), big Int256, half BFloat16, day Date, s String)
ENGINE = SummingMergeTree PARTITION BY p ORDER BY k;
INSERT INTO summing VALUES (1, 1, 1, NULL, 0.1, 1.5, -1, 1, 1, 'a'), (2, 1, 1, 1, 0, 0, 0, 0, 1, 'a'), (3, 1, 0, NULL, 0, 0, 0, 0, 1, 'a'), (4, 1, 5, NULL, 0, 0, 0, 0, 1, 'a');
INSERT INTO summing VALUES (1, 2, 127, 2, 0.2, 2.25, 5, 0.01, 2, 'b'), (2, 1, -1, -1, 0, 0, 0, 0, 2, 'b'), (4, 1, -5, NULL, 0, 0, 0, 0, 2, 'b');

CREATE TABLE maps (k UInt8, n Int8, other Int8, most SimpleAggregateFunction(max, Int8), oneMap Nested(id UInt8, v Int8, u Float64),
    twoMap Nested(a String, bKey UInt8, v Int32), plain Nested(id UInt8, v Int8), floatMap Nested(a Float32, v Int8)) ENGINE = SummingMergeTree(n) ORDER BY k;
INSERT INTO maps VALUES (1, 1, 1, 1, [3, 1, 2], [1, 127, 1], [0, 0, 1], ['b', 'a'], [1, 1], [1, 1], [1], [1], [1], [1]),
    (2, 0, 0, 0, [2, 1, 1, 5], [1, 1, 1, 0], [0, 0, 0, 0], ['b', 'a', 'b', 'c'], [1, 1, 1, 1], [1, 1, 1, 0], [], [], [], []), (3, 1, 0, 0, [1], [1], [0], [], [], [], [], [], [], []);
INSERT INTO maps VALUES (1, 2, 2, 2, [3, 1, 2], [-1, 1, -1], [0, 0, 1], ['b', 'a', 'a'], [1, 1, 2], [-1, 1, 1], [1], [1], [1], [1]), (3, -1, 0, 0, [1], [-1], [0], [], [], [], [], [], [], []);

CREATE TABLE states (k UInt8, total AggregateFunction(sum, UInt64), seen AggregateFunction(uniqExact, UInt8), least SimpleAggregateFunction(min, UInt64),
    latest SimpleAggregateFunction(anyLast, Nullable(String))) ENGINE = AggregatingMergeTree ORDER BY k SETTINGS index_granularity = 2;
INSERT INTO states SELECT number % 30 AS k, sumState(number), uniqExactState(number % 7), min(number), 'old' FROM numbers(100) GROUP BY k;
INSERT INTO states SELECT number % 40 AS k, sumState(number), uniqExactState(number % 9), min(number), if(k % 2, 'new', NULL) FROM numbers(20, 100) GROUP BY k;

CREATE TABLE mixed (k UInt8, n Int8, most SimpleAggregateFunction(max, Int8), mean AggregateFunction(avg, Int8)) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO mixed SELECT 1, 1, 3, avgState(toInt8(1));
INSERT INTO mixed SELECT 1, -1, 5, avgState(toInt8(2));

CREATE TABLE coalescing (k UInt8, a Nullable(Int8), b Int8, s LowCardinality(Nullable(String)), list Array(UInt8), most SimpleAggregateFunction(max, Int8))
ENGINE = CoalescingMergeTree ORDER BY k;
INSERT INTO coalescing VALUES (1, 1, 1, 'a', [1], 5), (1, 2, 2, NULL, [2], 1), (2, NULL, 0, NULL, [], 0);
INSERT INTO coalescing VALUES (1, NULL, 0, NULL, [], 2);

CREATE TABLE settled (k UInt8, a Int8, b Int8) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO settled SETTINGS optimize_on_insert = 1 VALUES (1, 1, 0), (2, 0, 1);

CREATE TABLE apart AS settled;
INSERT INTO apart SETTINGS optimize_on_insert = 1 VALUES (1, 1, 0), (2, 0, 1);
INSERT INTO apart SETTINGS optimize_on_insert = 0 VALUES (3, 1, 0), (4, 0, 1);
