-- A chain of incremental backups, and archives.
CREATE TABLE t (k UInt8, s String) ENGINE = MergeTree ORDER BY k;
CREATE MATERIALIZED VIEW keys ENGINE = MergeTree ORDER BY k AS SELECT k FROM t;
CREATE TABLE empty (k UInt8) ENGINE = MergeTree ORDER BY k;
INSERT INTO t VALUES (1, 'monday');
BACKUP DATABASE default TO File('monday');
INSERT INTO t VALUES (2, 'tuesday');
BACKUP DATABASE default TO File('tuesday.tar.gz') SETTINGS base_backup = File('monday');
INSERT INTO t VALUES (3, 'wednesday');
BACKUP DATABASE default TO File('wednesday') SETTINGS base_backup = File('tuesday.tar.gz');
BACKUP TABLE t TO File('whole.tar');
BACKUP TABLE t TO File('whole.tar.zst');
