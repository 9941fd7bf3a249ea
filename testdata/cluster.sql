-- Two shards, one after the other, each left as a BACKUP. Tests lay them out in other ways.
CREATE DATABASE shop;
CREATE TABLE shop.stock (k UInt8, n UInt32) ENGINE = ReplacingMergeTree ORDER BY k;
CREATE TABLE shop.names (k UInt8, name String) ENGINE = MergeTree ORDER BY k;
INSERT INTO shop.names VALUES (1, 'one'), (2, 'two');
INSERT INTO shop.stock VALUES (1, 1), (2, 2);
BACKUP DATABASE shop TO File('early');
INSERT INTO shop.stock VALUES (1, 10);
BACKUP DATABASE shop TO File('first');

DROP TABLE shop.stock SYNC;
CREATE TABLE shop.stock (k UInt8, old UInt32) ENGINE = ReplacingMergeTree ORDER BY k;
INSERT INTO shop.stock VALUES (1, 100), (3, 300);
INSERT INTO shop.stock VALUES (3, 3000);
SYSTEM STOP MERGES shop.stock;
ALTER TABLE shop.stock RENAME COLUMN old TO n SETTINGS mutations_sync = 0, alter_sync = 0;
BACKUP DATABASE shop TO File('second');
BACKUP DATABASE shop TO File('second.tar.xz');
BACKUP DATABASE shop TO File('second.tar.lzma');
BACKUP DATABASE shop TO File('second.tar.bz2');

-- BACKUP leaves out patch parts, so these two stand for one table on each shard.
CREATE TABLE first UUID 'aaaaaaaa-0000-4000-8000-000000000001' (k UInt8, n UInt32) ENGINE = MergeTree ORDER BY k
SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1;
CREATE TABLE second UUID 'aaaaaaaa-0000-4000-8000-000000000002' AS first;
INSERT INTO first VALUES (1, 1), (2, 2);
INSERT INTO second VALUES (1, 1), (2, 2);
UPDATE first SET n = 10 WHERE k = 1;
UPDATE second SET n = 200 WHERE k = 2;
