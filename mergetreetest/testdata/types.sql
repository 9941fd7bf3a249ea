-- Every type, from literals and from a query. Tests also run each script with Wide parts.
CREATE TABLE plain
(
    id UInt32, b Bool, u8 UInt8, i8 Int8, u16 UInt16, i16 Int16, i32 Int32, u64 UInt64, i64 Int64,
    u128 UInt128, i128 Int128, u256 UInt256, i256 Int256, bf BFloat16, f32 Float32, f64 Float64,
    d32 Decimal(9, 2), d64 Decimal(18, 6), d128 Decimal(38, 20), d256 Decimal(76, 30),
    day Date, day32 Date32, at DateTime, paris DateTime('Europe/Paris'), milli DateTime64(3), nano DateTime64(9, 'Asia/Tokyo'),
    clock Time, clock64 Time64(3), e8 Enum8('no' = -1, 'it''s' = 5), e16 Enum16('x' = 300, 'y' = 400),
    uuid UUID, ip4 IPv4, ip6 IPv6, s String, fs FixedString(3)
)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 4, min_bytes_for_wide_part = 1000000;

INSERT INTO plain VALUES
(2, true, 255, -128, 65535, -32768, -2147483648, 18446744073709551615, -9223372036854775808,
 340282366920938463463374607431768211455, -170141183460469231731687303715884105728,
 115792089237316195423570985008687907853269984665640564039457584007913129639935, -57896044618658097711785492504343953926634992332820282019728792003956564819968,
 1.5, 0.1, -inf, 0.29, -123456789012.345678, 0.12345678901234567891, 1234567890123456789012345.123456789012345678901234567891,
 '2149-06-06', '1900-01-01', '2024-03-31 02:30:00', '2024-07-01 12:00:00', '1969-12-31 23:59:59.999', '2024-01-01 00:00:00.123456789',
 '12:34:56', '-01:02:03.456', 'it''s', 'y', '00112233-4455-6677-8899-aabbccddeeff', '1.2.3.4', '2001:db8::1', 'é\t\0', 'ab'),
(1, 2, 300, '-7', 1.7, 1 + 1, 0x10, '12', -1, '1', 2, 3, 4, '2', '1e3', nan, 1e3, '1.5', 3, 1 / 4,
 19000, toDate('2020-02-29'), 1700000000, 1700000000, 1700000000123, 1700000000.5,
 61, '00:00:01', -1, 400, toUUID('ffffffff-0000-0000-0000-000000000001'), 16909060, '1.2.3.4', 1.50, 'abc'),
(3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
 '2020-01-01 10:00:00', NULL, '2024-01-02T03:04:05Z', '2024-01-02', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, '');

INSERT INTO plain (id, u8, i128, bf, f64, d128, day, milli, ip6, s, fs)
SELECT 20 - number, number * 37, -number, number, number / 3, number, toDate('2024-01-01') + number, toDateTime(number * 1000), concat('::', toString(number)),
       repeat('x', number * 20), toString(number)
FROM numbers(11);

CREATE TABLE composite
(
    id UInt32, n Nullable(Int32), ns Nullable(String), ne Nullable(Enum8('a' = 1)), lc LowCardinality(String), lcn LowCardinality(Nullable(String)),
    lcf LowCardinality(FixedString(2)), a Array(Decimal(9, 2)), aa Array(Array(Nullable(String))), alc Array(LowCardinality(String)),
    m Map(String, UInt8), mm Map(LowCardinality(String), Array(Map(UInt8, Date))), t Tuple(UInt8, String),
    named Tuple(x Array(UInt8), `y z` Tuple(k LowCardinality(String))), nothing Tuple(),
    nest Nested(k UInt8, v String, deep Array(UInt8)), p Point, ring Ring, line LineString, poly Polygon, multi MultiPolygon,
    total SimpleAggregateFunction(sum, UInt64),
    a_name_so_long_that_the_files_of_its_streams_cannot_be_named_after_it_and_so_are_named_after_its_hash_which_has_32_digits Array(Nullable(UInt8))
)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 4, min_bytes_for_wide_part = 1000000;

INSERT INTO composite VALUES
(1, NULL, NULL, NULL, '', NULL, 'a', [], [], [], {}, {}, (0, ''), ([], tuple('')), (), [], [], [], (0, 0), [], [], [], [], 0, []),
(2, '3', '', 'a', 'x', '', 'ab', [0.29, NULL, 7], [[NULL, 'a'], []], ['p', 'q', 'p'], {'b': 1, 'a': 2}, map('k', [map(1, '2020-01-01')]), '(1,''x'')',
 ([1, 2], tuple('k')), tuple(), [1, 2], '[''a'',''b'']', [[1], []], (1.5, -2), [(0, 0), (1, 1)], [(2, 2)], [[(0, 0)]], [[[(3, 4)]]], 7, [1, NULL]);

INSERT INTO composite (id, n, ns, lc, lcn, a, aa, alc, m, `nest.k`)
SELECT number + 10, nullIf(number % 3, 0), if(number % 2, NULL, toString(number)), toString(number % 5), nullIf(toString(number % 4), '1'), range(number % 3),
       arrayMap(i -> [toString(i), NULL], range(number % 4)), arrayMap(i -> toString(i), range(if(number < 4, 0, number * 20))), map(toString(number), number), range(number % 3)
FROM numbers(14);

CREATE TABLE semistructured
(
    id UInt32, v Variant(String, UInt8, Array(UInt64)), d Dynamic, few Dynamic(max_types = 1), ad Array(Dynamic), g Geometry,
    j JSON, typed JSON(max_dynamic_paths = 1, a.b UInt8, tags Array(LowCardinality(String)), SKIP secret), aj Array(JSON)
)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 2, min_bytes_for_wide_part = 1000000;

INSERT INTO semistructured VALUES
(1, NULL, NULL, NULL, [], NULL, '{}', '{}', []),
(2, '1', 1, 1, [1, 'a', NULL], (1, 2)::Point, '{"a": 1, "b": {"c": "x"}}', '{"a": {"b": 3}, "x": 1, "secret": 2}', ['{"k": 1}', '{}']),
(3, 1, '2020-01-01', 'a', [[1]], NULL, '{"a": "one", "list": [{"k": 1}, {"l": [2]}]}', '{"y": "2020-01-01", "z": [1], "tags": ["t"]}', []),
(4, [1, 2], [1, 2], 2.5, [], [(1, 2)]::Ring, '{"b": {"c": null}}', '{"x": "s"}', ['{"m": "n"}']),
(5, 'z', toDecimal32(1.5, 2), 7, [2.5], NULL, NULL, '{"z": true}', []);

CREATE TABLE states
(
    id UInt32, rows AggregateFunction(count), total AggregateFunction(sum, UInt64), distinct AggregateFunction(uniq, UInt64),
    last AggregateFunction(argMax, String, UInt64), list AggregateFunction(groupArray, UInt64), unset AggregateFunction(max, String)
)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 2, min_bytes_for_wide_part = 1000000;

INSERT INTO states (id, rows, total, distinct, last, list)
SELECT number % 5 AS id, countState(), sumState(number), uniqState(number), argMaxState(toString(number), number), groupArrayState(number)
FROM numbers(23) GROUP BY id;

SET flatten_nested = 0;

CREATE TABLE computed
(
    id UInt32, raw String EPHEMERAL 'none', bare UInt8 EPHEMERAL, late UInt32 DEFAULT twice + 1, twice MATERIALIZED id * 2, label ALIAS concat('#', toString(id)),
    shout DEFAULT upper(raw), sized UInt8 DEFAULT length(label), whole Nested(k UInt8, v String), r UInt32 DEFAULT rand(), same UInt32 MATERIALIZED r
)
ENGINE = MergeTree ORDER BY (id % 2 DESC, id)
SETTINGS index_granularity = 2, min_bytes_for_wide_part = 1000000, allow_experimental_reverse_key = 1;

INSERT INTO computed (id, raw, late, whole) VALUES (1, 'a', 5, [(1, 'x')]), (20, DEFAULT, NULL, []), (3, 'c', DEFAULT, []);
INSERT INTO computed (id, late) SELECT number + 100, nullIf(number, 1) FROM numbers(3);
