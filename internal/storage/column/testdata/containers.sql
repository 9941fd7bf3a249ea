-- Nullable, LowCardinality, Array, Map, Tuple and Nested.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1, allow_suspicious_low_cardinality_types = 1, allow_experimental_nullable_tuple_type = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    n Nullable(String) DEFAULT if(k % 3 = 0, NULL, toString(k)),
    lc LowCardinality(String) DEFAULT toString(k % 5),
    lcn LowCardinality(Nullable(UInt16)) DEFAULT nullIf(k % 4, 1),
    alc Array(LowCardinality(Nullable(String))) DEFAULT if(k BETWEEN 7 AND 20, [], [toString(k), NULL]),
    aa Array(Array(Nullable(Int8))) DEFAULT arrayMap(i -> arrayMap(j -> nullIf(j, 1), range(i)), range(k % 4)),
    m Map(String, Array(UInt8)) DEFAULT mapFromArrays(arrayMap(i -> toString((k - i) % 9), range(k % 6)), arrayMap(i -> range(i), range(k % 6))),
    t Tuple(x UInt8, `y.z` Tuple(String, Array(UInt8))) DEFAULT (k, (toString(k), [k])),
    nt Nullable(Tuple(a UInt8, b Nullable(UInt8))) DEFAULT if(k % 3 = 0, NULL, (k, nullIf(k % 2, 0))),
    `g.a` Array(UInt8) DEFAULT range(k % 3),
    `g.b` Array(String) DEFAULT arrayMap(i -> toString(i), `g.a`)
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.plain (k) SELECT number FROM numbers(40);

CREATE TABLE f.wide AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0,
    min_compress_block_size = 50, max_compress_block_size = 101;
INSERT INTO f.wide SELECT * FROM f.plain;

CREATE TABLE f.mrk3 AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0,
    propagate_types_serialization_versions_to_nested_types = 0;
INSERT INTO f.mrk3 SELECT * FROM f.plain;

CREATE TABLE f.buckets AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, map_serialization_version = 'with_buckets', map_serialization_version_for_zero_level_parts = 'with_buckets',
    max_buckets_in_map = 3, map_buckets_strategy = 'constant', map_buckets_min_avg_size = 0, share_nested_offsets = 0;
INSERT INTO f.buckets SELECT * FROM f.plain;

CREATE TABLE f.old AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0, min_rows_for_wide_part = 0, index_granularity_bytes = 0, compress_marks = 0,
    serialization_info_version = 'basic', string_serialization_version = 'single_stream';
INSERT INTO f.old SELECT * FROM f.plain;
