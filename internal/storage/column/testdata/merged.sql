-- JSON and bucketed Maps as merges leave them in Wide parts.
-- Every table has the rows of f.plain. An Ordinary database keeps the paths short.
SET allow_deprecated_database_ordinary = 1;
CREATE DATABASE f ENGINE = Ordinary;

CREATE TABLE f.plain (
    k UInt16,
    m Map(UInt8, UInt8) DEFAULT mapFromArrays(arrayMap(i -> (k + 5 * i) % 9, range(k % 6)), range(k % 6)),
    j Array(JSON(max_dynamic_paths = 0)) DEFAULT arrayMap(i -> concat('{"a":', k, ',"b":{"c', (k + i) % 4, '":', if(i = 0, '"x"', '[1]'), '}}'), range(if(k BETWEEN 7 AND 20, 0, k % 3)))
) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 7, ratio_of_defaults_for_sparse_serialization = 1;
INSERT INTO f.plain (k) SELECT number FROM numbers(40);

CREATE TABLE f.merged AS f.plain ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0,
    merge_max_block_size = 5, old_parts_lifetime = 0,
    object_shared_data_buckets_for_wide_part = 2, object_shared_data_serialization_version_for_zero_level_parts = 'map',
    map_serialization_version = 'with_buckets', max_buckets_in_map = 2, map_buckets_strategy = 'constant', map_buckets_min_avg_size = 0;
INSERT INTO f.merged SELECT * FROM f.plain WHERE k < 17;
INSERT INTO f.merged SELECT * FROM f.plain WHERE k >= 17;
OPTIMIZE TABLE f.merged FINAL;
