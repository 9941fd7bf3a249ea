-- Tables on object disks. The objects are in mnt/bucket.

CREATE TABLE tiered UUID 'aaaaaaaa-0000-4000-8000-000000000001' (p UInt8, v UInt16)
ENGINE = MergeTree PARTITION BY p ORDER BY v SETTINGS storage_policy = 'tiered';
INSERT INTO tiered SELECT number % 3, number FROM numbers(30);
ALTER TABLE tiered MOVE PARTITION 1 TO DISK 'cached';
ALTER TABLE tiered MOVE PARTITION 2 TO DISK 'rewritable';

-- The mutation's stubs share objects with the frozen ones.
CREATE TABLE wide UUID 'aaaaaaaa-0000-4000-8000-000000000002' (v UInt16)
ENGINE = MergeTree ORDER BY v SETTINGS disk = 'stubbed', min_bytes_for_wide_part = 0;
INSERT INTO wide SELECT number FROM numbers(10);
ALTER TABLE wide FREEZE WITH NAME 'before';
DELETE FROM wide WHERE v = 9;

-- Each INSERT appends an object.
CREATE TABLE log (v UInt16) ENGINE = Log SETTINGS disk = 'stubbed';
INSERT INTO log VALUES (1), (2);
INSERT INTO log VALUES (3);

CREATE TABLE inline (v UInt16) ENGINE = MergeTree ORDER BY v
SETTINGS disk = disk(type = object_storage, object_storage_type = local, path = '{dir}/mnt/bucket/inline/');
INSERT INTO inline VALUES (4), (5);

CREATE TABLE own (v UInt16) ENGINE = MergeTree ORDER BY v SETTINGS table_disk = 1,
disk = disk(type = object_storage, object_storage_type = local, metadata_type = plain_rewritable, path = '{dir}/mnt/bucket/own/');
INSERT INTO own VALUES (1);
INSERT INTO own VALUES (10);

CREATE DATABASE away ENGINE = Atomic SETTINGS disk = 'stubbed';
CREATE TABLE away.t (v UInt16) ENGINE = MergeTree ORDER BY v;
INSERT INTO away.t VALUES (7), (8);

BACKUP TABLE away.t TO Disk('stubbed', 'folder');
BACKUP TABLE away.t TO Disk('stubbed', 'packed.tar');
BACKUP TABLE away.t TO Disk('rewritable', 'folder');
BACKUP TABLE away.t TO Disk('plain', 'folder');
BACKUP TABLE log TO Disk('plain', 'log');
