-- Tables on two disks, frozen and backed up.
SET allow_deprecated_database_ordinary = 1;

CREATE TABLE spread UUID 'aaaaaaaa-0000-4000-8000-000000000001' (p UInt8, v UInt8)
ENGINE = MergeTree PARTITION BY p ORDER BY v SETTINGS storage_policy = 'tiered';
INSERT INTO spread SELECT number % 2, number FROM numbers(10);
ALTER TABLE spread MOVE PARTITION 1 TO DISK 'cold';
ALTER TABLE spread FREEZE WITH NAME 'spread';

CREATE DATABASE away UUID 'aaaaaaaa-0000-4000-8000-000000000002' ENGINE = Atomic SETTINGS disk = 'cold';
CREATE TABLE away.t (k UInt8) ENGINE = MergeTree ORDER BY k;
INSERT INTO away.t VALUES (1);

-- At the FREEZE one part lacks rate, and has a pending rename. The CLEAR comes after it.
CREATE TABLE altered UUID 'aaaaaaaa-0000-4000-8000-000000000003' (k UInt8, old UInt16) ENGINE = MergeTree ORDER BY k;
INSERT INTO altered VALUES (1, 10);
SYSTEM STOP MERGES altered;
ALTER TABLE altered ADD COLUMN rate UInt8 DEFAULT 7;
ALTER TABLE altered RENAME COLUMN old TO new SETTINGS alter_sync = 0, mutations_sync = 0;
INSERT INTO altered VALUES (2, 20, 1);
ALTER TABLE altered FREEZE WITH NAME 'altered';
ALTER TABLE altered CLEAR COLUMN rate SETTINGS alter_sync = 0, mutations_sync = 0;

CREATE DATABASE b ENGINE = Ordinary;
CREATE TABLE b.t (k UInt8) ENGINE = MergeTree ORDER BY k;
INSERT INTO b.t VALUES (1);
INSERT INTO b.t VALUES (2);
BACKUP DATABASE b TO File('plain') SETTINGS deduplicate_files = 0;

CREATE DATABASE c;
CREATE TABLE c.remote (k UInt8, PROJECTION n (SELECT count())) ENGINE = MergeTree ORDER BY k SETTINGS disk = 'objects';
INSERT INTO c.remote VALUES (1), (2);
CREATE TABLE c.target (k UInt8) ENGINE = MergeTree ORDER BY k;
CREATE TABLE c.empty AS c.target;
CREATE MATERIALIZED VIEW c.replacing REFRESH EVERY 1 YEAR TO c.target AS SELECT k FROM c.remote;
CREATE MATERIALIZED VIEW c.inner REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY k AS SELECT k FROM c.remote;
CREATE MATERIALIZED VIEW c.appending REFRESH EVERY 1 YEAR APPEND TO c.empty AS SELECT k FROM c.remote WHERE 0;
SYSTEM WAIT VIEW c.replacing;
SYSTEM WAIT VIEW c.inner;
SYSTEM WAIT VIEW c.appending;
BACKUP DATABASE c TO File('mixed');
DROP DATABASE c SYNC;
