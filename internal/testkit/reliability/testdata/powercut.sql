-- The same rows in each layout and generation of formats. The second part of each is the one to damage.
CREATE TABLE wide (
    id UInt32, twin UInt32, name String, blank String, rare UInt8, seldom Nullable(String), tag LowCardinality(Nullable(String)),
    words Array(String), pair Tuple(a UInt8, b String, c Array(UInt8)), pairs Map(String, UInt8), n Nested(a UInt8, b String),
    either Variant(UInt32, String), anything Dynamic, doc JSON(max_dynamic_paths = 1), total AggregateFunction(sum, UInt32), last Int16,
    INDEX by_twin twin TYPE minmax GRANULARITY 1
) ENGINE = MergeTree PARTITION BY intDiv(id, 1000) ORDER BY id
SETTINGS index_granularity = 16, min_bytes_for_wide_part = 0, min_rows_for_wide_part = 10, compress_marks = 0, compress_primary_key = 0, max_file_name_length = 32,
    object_shared_data_serialization_version_for_zero_level_parts = 'map';

CREATE TABLE compact AS wide ENGINE = MergeTree PARTITION BY intDiv(id, 1000) ORDER BY id
SETTINGS index_granularity = 16, nullable_serialization_version = 'allow_sparse',
    map_serialization_version = 'with_buckets', map_serialization_version_for_zero_level_parts = 'with_buckets',
    object_shared_data_serialization_version_for_zero_level_parts = 'advanced';

CREATE TABLE compact_old AS wide ENGINE = MergeTree PARTITION BY intDiv(id, 1000) ORDER BY id
SETTINGS index_granularity = 16, write_marks_for_substreams_in_compact_parts = 0, serialization_info_version = 'basic';

CREATE TABLE wide_old (id UInt32, twin UInt32, name String, rare UInt8, words Array(String), total AggregateFunction(sum, UInt32))
ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 16, index_granularity_bytes = 0, min_bytes_for_wide_part = 0, serialization_info_version = 'basic';

CREATE VIEW source AS SELECT toUInt32(number) AS id, id * 2 AS twin, concat('name', toString(id)) AS name, '' AS blank,
    toUInt8(id = 30) AS rare, if(id = 40, 'once', NULL) AS seldom, if(id % 3 = 0, NULL, toString(id % 2)) AS tag,
    if(id < 40, [], ['w', name]) AS words, (0, if(id = 20, 'b', ''), [1]) AS pair, map('k', id % 5) AS pairs,
    [1] AS `n.a`, [name] AS `n.b`, id::Variant(UInt32, String) AS either, name::Dynamic AS anything,
    concat('{"a":', toString(id), ',"b":"x"}') AS doc, initializeAggregation('sumState', id) AS total, -1 AS last
FROM numbers(60);

INSERT INTO wide SELECT * FROM source WHERE id < 2;
INSERT INTO wide SELECT * FROM source WHERE id >= 2;
INSERT INTO compact SELECT * FROM source WHERE id < 2;
INSERT INTO compact SELECT * FROM source WHERE id >= 2;
INSERT INTO compact_old SELECT * FROM source WHERE id < 2;
INSERT INTO compact_old SELECT * FROM source WHERE id >= 2;
INSERT INTO wide_old SELECT id, twin, name, rare, words, total FROM source WHERE id < 2;
INSERT INTO wide_old SELECT id, twin, name, rare, words, total FROM source WHERE id >= 2;

CREATE TABLE listed (id UInt32, v Array(String)) ENGINE = MergeTree ORDER BY id;
INSERT INTO listed VALUES (1, ['a', 'b']);

-- Tables with a past. Each keeps the parts that were replaced.
CREATE TABLE merged (id UInt32, v UInt32) ENGINE = MergeTree PARTITION BY id < 100 ORDER BY id;
INSERT INTO merged VALUES (1, 10);
INSERT INTO merged VALUES (100, 0);
INSERT INTO merged VALUES (2, 20);
INSERT INTO merged VALUES (3, 30);
OPTIMIZE TABLE merged PARTITION 1 FINAL;

CREATE TABLE deleted (id UInt32, v UInt32) ENGINE = MergeTree ORDER BY id SETTINGS min_bytes_for_wide_part = 0;
INSERT INTO deleted VALUES (1, 10), (2, 20);
DELETE FROM deleted WHERE id = 1;

CREATE TABLE replaced (id UInt32, v UInt32) ENGINE = MergeTree ORDER BY id;
INSERT INTO replaced VALUES (1, 10);
INSERT INTO replaced VALUES (2, 20);
ALTER TABLE replaced REPLACE PARTITION tuple() FROM deleted;

CREATE TABLE reordered (id UInt32, v UInt32) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO reordered VALUES (1, 10);
ALTER TABLE reordered MODIFY COLUMN v UInt32 FIRST;
INSERT INTO reordered VALUES (20, 2);

CREATE TABLE retyped (id UInt32, v UInt32) ENGINE = MergeTree ORDER BY id;
INSERT INTO retyped VALUES (1, 10);
SYSTEM STOP MERGES retyped;
ALTER TABLE retyped MODIFY COLUMN v Float32 SETTINGS alter_sync = 0, mutations_sync = 0;

CREATE TABLE renamed (id UInt32, old UInt32) ENGINE = MergeTree ORDER BY id;
INSERT INTO renamed VALUES (1, 10);
SYSTEM STOP MERGES renamed;
ALTER TABLE renamed RENAME COLUMN old TO v SETTINGS alter_sync = 0, mutations_sync = 0;

-- Healthy parts that missed an ALTER whose type or name is one bit away.
CREATE TABLE missed (id UInt32, scale Decimal(18, 2), digits Decimal(18, 2), at DateTime64(3, 'UTC'), a UInt8) ENGINE = MergeTree ORDER BY id
SETTINGS write_marks_for_substreams_in_compact_parts = 0;
INSERT INTO missed VALUES (1, 1.5, 2.5, '2020-01-01 00:00:00.120', 7);
ALTER TABLE missed DETACH PARTITION tuple();
ALTER TABLE missed MODIFY COLUMN scale Decimal(18, 3), MODIFY COLUMN digits Decimal(38, 2), MODIFY COLUMN at DateTime64(2, 'UTC');
ALTER TABLE missed DROP COLUMN a;
ALTER TABLE missed ADD COLUMN c UInt8 DEFAULT 9;
ALTER TABLE missed ATTACH PARTITION tuple();
