-- Variant, Dynamic and JSON, in each version and form.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1, allow_suspicious_variant_types = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    v Variant(UInt8, String, Array(UInt8)) DEFAULT multiIf(k < 9, toUInt8(k)::Variant(UInt8, String, Array(UInt8)), k % 3 = 0, NULL, k % 3 = 1, concat('s', k), [toUInt8(k)]),
    d Dynamic(max_types = 1) DEFAULT multiIf(k % 5 < 2, toInt64(k)::Dynamic, k % 5 = 2, NULL, k % 5 = 3, concat('s', k)::Dynamic, map('a', [toDate(k)])::Dynamic),
    j JSON(max_dynamic_paths = 1, max_dynamic_types = 2, t.u UInt8) DEFAULT concat('{"t":{"u":', k, '},"a":', if(k % 4 = 0, '"x"', toString(k)), if(k % 2 = 0, ',"o":{"p":1,"q":[{"x":2}]}', ''), ',"r', k % 3, '":true}')
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.plain (k) SELECT number FROM numbers(40);

CREATE TABLE f.wide AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0,
    min_compress_block_size = 50, max_compress_block_size = 101,
    object_shared_data_buckets_for_wide_part = 2, escape_variant_subcolumn_filenames = 0;
INSERT INTO f.wide SELECT * FROM f.plain;

CREATE TABLE f.v1 AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0,
    serialization_info_version = 'basic', string_serialization_version = 'single_stream',
    object_serialization_version = 'v1', dynamic_serialization_version = 'v1', use_compact_variant_discriminators_serialization = 0;
INSERT INTO f.v1 SELECT * FROM f.plain;

CREATE TABLE f.v2 AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0,
    object_serialization_version = 'v2', dynamic_serialization_version = 'v2';
INSERT INTO f.v2 SELECT * FROM f.plain;

CREATE TABLE f.v3 AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0;
INSERT INTO f.v3 SELECT * FROM f.plain;

CREATE TABLE f.advanced AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, object_shared_data_serialization_version_for_zero_level_parts = 'advanced';
INSERT INTO f.advanced SELECT * FROM f.plain;

CREATE TABLE f.advanced3 AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, write_marks_for_substreams_in_compact_parts = 0,
    object_shared_data_serialization_version_for_zero_level_parts = 'advanced';
INSERT INTO f.advanced3 SELECT * FROM f.plain;
