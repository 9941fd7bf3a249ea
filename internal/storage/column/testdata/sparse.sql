-- Columns that are mostly default.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1, allow_experimental_nullable_tuple_type = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    u UInt32 DEFAULT if(k IN (0, 5, 6, 7, 39), k + 1, 0),
    zero Float64 DEFAULT if(k = 9, -0., 0),
    s String DEFAULT if(k % 13 = 2, toString(k), ''),
    n Nullable(String) DEFAULT if(k % 11 = 2, repeat('x', k - 2), NULL),
    t Tuple(a IPv6, b Array(UInt8)) DEFAULT (if(k = 30, '::1', '::'), []),
    nt Nullable(Tuple(a UInt8, b String)) DEFAULT if(k % 15 = 1, (k, 'b'), NULL)
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.plain (k) SELECT number FROM numbers(40);

CREATE TABLE f.compact AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 0.5, nullable_serialization_version = 'allow_sparse';
INSERT INTO f.compact SELECT * FROM f.plain;

CREATE TABLE f.merged AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0,
    ratio_of_defaults_for_sparse_serialization = 0.5, nullable_serialization_version = 'allow_sparse',
    merge_max_block_size = 5, old_parts_lifetime = 0;
INSERT INTO f.merged SELECT * FROM f.plain WHERE k < 17;
INSERT INTO f.merged SELECT * FROM f.plain WHERE k >= 17;
OPTIMIZE TABLE f.merged FINAL;
