CREATE TABLE added (id UInt8, at DateTime, n Nested(a UInt8)) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 2;
INSERT INTO added SELECT number, 86399 + number, range(number % 3) FROM numbers(5);
ALTER TABLE added ADD COLUMN plain String, ADD COLUMN e Enum8('b' = 2, 'c' = 3), ADD COLUMN d Date32, ADD COLUMN nothing Nullable(UInt8),
    ADD COLUMN pair Tuple(d Date32, m Map(String, UInt8)), ADD COLUMN twice UInt16 DEFAULT id * 2, ADD COLUMN chained String MATERIALIZED concat('x', toString(twice)),
    ADD COLUMN day Date DEFAULT toDate(at), ADD COLUMN ratio UInt8 DEFAULT intDiv(12, id), ADD COLUMN steps Array(UInt8) DEFAULT range(id),
    ADD COLUMN n.b Array(String), ADD COLUMN n.c Array(Array(UInt8)), ADD COLUMN seed UInt8 EPHEMERAL 7, ADD COLUMN grown UInt8 DEFAULT seed + id;
INSERT INTO added (id, twice, ratio) VALUES (9, 1, 1);

CREATE TABLE retyped (id UInt8, wider UInt8, text String, e Enum8('a' = 1, 'b' = 2), es Array(Enum8('a' = 1, 'b' = 2)), named Enum8('a' = 1, 'b' = 2),
    at DateTime('UTC'), filled Nullable(UInt8), list Array(UInt8), low String)
ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 2, min_bytes_for_wide_part = 0;
INSERT INTO retyped SELECT number, number + 250, if(number = 3, 'three', toString(number)), number % 2 + 1, [1, 2], number % 2 + 1, number,
    if(number % 2 = 0, NULL, number), range(number), toString(number) FROM numbers(5);
ALTER TABLE retyped MODIFY COLUMN at DateTime('Asia/Tokyo'), MODIFY COLUMN e Enum8('x' = 1, 'y' = 2), MODIFY COLUMN es Array(Enum8('x' = 1, 'y' = 2));
SYSTEM STOP MERGES retyped;
ALTER TABLE retyped MODIFY COLUMN wider Int64, MODIFY COLUMN text UInt32, MODIFY COLUMN named String, MODIFY COLUMN filled UInt16 DEFAULT 100,
    MODIFY COLUMN list Array(Nullable(String)), MODIFY COLUMN low LowCardinality(Nullable(String)) SETTINGS mutations_sync = 0, alter_sync = 0;

CREATE TABLE renamed (id UInt8, a String, gone UInt8, cleared UInt8 DEFAULT 4) ENGINE = MergeTree ORDER BY id;
INSERT INTO renamed VALUES (1, 'one', 1, 1), (2, 'two', 2, 2);
SYSTEM STOP MERGES renamed;
ALTER TABLE renamed DROP COLUMN gone, CLEAR COLUMN cleared, RENAME COLUMN a TO b SETTINGS mutations_sync = 0, alter_sync = 0;

CREATE TABLE deleted (id UInt8, day Date, s String) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id SETTINGS index_granularity = 4;
INSERT INTO deleted SELECT number, toDate('2024-01-20') + number, toString(number) FROM numbers(24);
DELETE FROM deleted WHERE id < 5 OR id IN (9, 23);
OPTIMIZE TABLE deleted PARTITION 202402 FINAL;

CREATE TABLE patched (id UInt8, n UInt16, s String, list Array(UInt8)) ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 4, enable_block_number_column = 1, enable_block_offset_column = 1, apply_patches_on_merge = 0;
INSERT INTO patched SELECT number * 2, number, 'even', [] FROM numbers(10);
INSERT INTO patched SELECT number * 2 + 1, number, 'odd', [1] FROM numbers(10);
UPDATE patched SET n = 1000 + id, list = [1, 2, 3] WHERE id % 3 = 0;
OPTIMIZE TABLE patched FINAL;
INSERT INTO patched VALUES (50, 50, 'late', []), (51, 51, 'late', []);
UPDATE patched SET n = 2000 WHERE id IN (6, 7, 51);
UPDATE patched SET s = 'changed' WHERE id IN (0, 19);
DELETE FROM patched WHERE id IN (1, 9, 50) SETTINGS lightweight_delete_mode = 'lightweight_update_force';
ALTER TABLE patched ADD COLUMN follows UInt32 DEFAULT n + 1;
