-- Tables whose parts are older than their definitions.
SET allow_deprecated_database_ordinary = 1, allow_experimental_lightweight_update = 1;
CREATE DATABASE h ENGINE = Ordinary;

CREATE TABLE h.altered (
    k UInt8, dropped UInt8, cleared UInt8, widened UInt8, e Enum8('x' = 1), n Nested(m UInt8),
    INDEX on_widened widened TYPE minmax, INDEX on_e e TYPE minmax, INDEX again k TYPE minmax
) ENGINE = MergeTree PARTITION BY k ORDER BY k SETTINGS alter_column_secondary_index_mode = 'rebuild';
INSERT INTO h.altered VALUES (1, 1, 1, 1, 'x', [1]);
INSERT INTO h.altered VALUES (2, 2, 2, 2, 'x', [2]);
SYSTEM STOP MERGES h.altered;
SET mutations_sync = 0, alter_sync = 0;
ALTER TABLE h.altered MODIFY COLUMN e Enum8('x' = 1, 'y' = 2);
ALTER TABLE h.altered DROP COLUMN dropped;
ALTER TABLE h.altered ADD COLUMN dropped UInt8;
ALTER TABLE h.altered DROP COLUMN n;
ALTER TABLE h.altered ADD COLUMN n Nested(m UInt8);
ALTER TABLE h.altered CLEAR COLUMN cleared IN PARTITION 1;
ALTER TABLE h.altered MODIFY COLUMN widened UInt16;
ALTER TABLE h.altered DROP INDEX again;
ALTER TABLE h.altered ADD INDEX again k + 1 TYPE minmax;
ALTER TABLE h.altered UPDATE cleared = length('it\'s') WHERE 1;
ALTER TABLE h.altered ADD COLUMN added UInt8;
INSERT INTO h.altered (k) VALUES (3);

CREATE TABLE h.renamed (k UInt8, a UInt8, INDEX on_a a TYPE minmax) ENGINE = MergeTree ORDER BY k;
INSERT INTO h.renamed VALUES (1, 1);
SYSTEM STOP MERGES h.renamed;
ALTER TABLE h.renamed RENAME COLUMN a TO b;
INSERT INTO h.renamed VALUES (2, 2);

CREATE TABLE h.patched (k UInt8, v UInt8, w UInt8, INDEX on_v v TYPE minmax, INDEX on_w w TYPE minmax) ENGINE = MergeTree ORDER BY k
SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1, apply_patches_on_merge = 0;
INSERT INTO h.patched VALUES (1, 1, 1);
INSERT INTO h.patched VALUES (2, 2, 2);
UPDATE h.patched SET v = 9 WHERE k = 1;
OPTIMIZE TABLE h.patched FINAL;
INSERT INTO h.patched VALUES (3, 3, 3);

CREATE TABLE h.emptied (k UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k SETTINGS remove_empty_parts = 0;
INSERT INTO h.emptied VALUES (1);
INSERT INTO h.emptied VALUES (2);
ALTER TABLE h.emptied DELETE WHERE k = 1 SETTINGS mutations_sync = 1;

BACKUP TABLE h.renamed TO File('pending');
