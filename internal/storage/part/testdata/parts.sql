-- One part in each format. An Ordinary database keeps the paths readable.
SET allow_deprecated_database_ordinary = 1, allow_deprecated_syntax_for_merge_tree = 1, allow_experimental_lightweight_update = 1;
CREATE DATABASE p ENGINE = Ordinary;

CREATE TABLE p.wide (
    k UInt16, s String, rare UInt32, n Nested(a UInt8, b UInt8), pair Tuple(x UInt8, `y z` UInt8), a_name_too_long_for_a_file UInt8,
    INDEX `by k` k TYPE minmax GRANULARITY 2, INDEX words s TYPE text(tokenizer = splitByNonAlpha)
) ENGINE = MergeTree PARTITION BY intDiv(k, 1000) ORDER BY k
SETTINGS index_granularity = 3, min_bytes_for_wide_part = 0, max_file_name_length = 25, replace_long_file_name_to_hash = 1;
INSERT INTO p.wide SELECT number * 10, repeat('ab', number), 0, [number], [1], (0, number + 1), number + 1 FROM numbers(8);

CREATE TABLE p.compact (k UInt16, s String, z UInt8, INDEX i k TYPE minmax GRANULARITY 1) ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 3, packed_skip_index_max_bytes = 100000;
INSERT INTO p.compact SELECT number * 10, repeat('ab', number), number + 1 FROM numbers(8);

CREATE TABLE p.mrk3 (k UInt16, s String, z UInt8) ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 3, write_marks_for_substreams_in_compact_parts = 0, compress_marks = 0, compress_primary_key = 0,
    serialization_info_version = 'basic', string_serialization_version = 'single_stream';
INSERT INTO p.mrk3 SELECT * FROM p.compact;

CREATE TABLE p.mrk (k UInt16, s String, z UInt8) ENGINE = MergeTree ORDER BY k
SETTINGS index_granularity = 3, index_granularity_bytes = 0, min_bytes_for_wide_part = 0, min_rows_for_wide_part = 0, compress_marks = 0;
INSERT INTO p.mrk SELECT * FROM p.compact;

CREATE TABLE p.dated (day Date, k UInt16) ENGINE = MergeTree(day, k, 3);
INSERT INTO p.dated SELECT toDate('2018-04-20') + number, number * 10 FROM numbers(8);

CREATE TABLE p.projected (k UInt16, z UInt8, PROJECTION by_z (SELECT * ORDER BY z)) ENGINE = MergeTree ORDER BY k
SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1;
INSERT INTO p.projected SELECT k, z FROM p.compact;

CREATE TABLE p.patched (k UInt16, z UInt8) ENGINE = MergeTree ORDER BY k
SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1;
INSERT INTO p.patched SELECT k, z FROM p.compact;
UPDATE p.patched SET z = 0 WHERE k = 10;
