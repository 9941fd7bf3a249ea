-- Tables whose indexes do not describe the rows that a query sees.

CREATE TABLE versions (id UInt32, month UInt8, state String, INDEX states state TYPE set(0) GRANULARITY 1)
ENGINE = ReplacingMergeTree PARTITION BY month ORDER BY id SETTINGS index_granularity = 1;
INSERT INTO versions VALUES (1, 1, 'old'), (2, 1, 'old');
INSERT INTO versions VALUES (1, 2, 'new');

-- The first part has no index, and the second has one of that name on another column.
CREATE TABLE stale (a UInt32, b UInt32) ENGINE = MergeTree ORDER BY tuple() SETTINGS index_granularity = 4;
SYSTEM STOP MERGES stale;
INSERT INTO stale SELECT number, 100 + number FROM numbers(8);
ALTER TABLE stale ADD INDEX reused a TYPE minmax GRANULARITY 1;
INSERT INTO stale SELECT number, 100 + number FROM numbers(8);
ALTER TABLE stale DROP INDEX reused SETTINGS mutations_sync = 0, alter_sync = 0;
ALTER TABLE stale ADD INDEX reused b TYPE minmax GRANULARITY 1 SETTINGS mutations_sync = 0, alter_sync = 0;
INSERT INTO stale SELECT number, 100 + number FROM numbers(8);

CREATE TABLE deleted (id UInt32) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 4;
INSERT INTO deleted SELECT number FROM numbers(16);
DELETE FROM deleted WHERE id IN (5, 15);

CREATE TABLE patched (id UInt32, n UInt32, INDEX range n TYPE minmax GRANULARITY 1) ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 4, enable_block_number_column = 1, enable_block_offset_column = 1;
INSERT INTO patched SELECT number, number FROM numbers(16);
UPDATE patched SET n = 100 WHERE id = 2;
