-- Encrypted disks, backups and columns.
SYSTEM RELOAD FUNCTIONS;

-- The parts of earlier have the first key, and those of rotated the second.
CREATE TABLE earlier UUID 'aaaaaaaa-0000-4000-8000-000000000001' (v UInt16) ENGINE = MergeTree ORDER BY v SETTINGS disk = 'sealed';
INSERT INTO earlier VALUES (1), (2);
BACKUP TABLE earlier TO Disk('sealed', 'twice');
BACKUP TABLE earlier TO File('first');
CREATE TABLE rotated UUID 'aaaaaaaa-0000-4000-8000-000000000002' (v UInt16) ENGINE = MergeTree ORDER BY v SETTINGS disk = 'rotated';
ALTER TABLE rotated ATTACH PARTITION tuple() FROM earlier;
INSERT INTO rotated VALUES (10);
INSERT INTO earlier VALUES (4);
BACKUP TABLE earlier TO File('second.tar') SETTINGS base_backup = File('first');

CREATE TABLE tiered (p UInt8, v UInt16) ENGINE = MergeTree PARTITION BY p ORDER BY v SETTINGS storage_policy = 'tiered';
INSERT INTO tiered SELECT number % 2, number FROM numbers(10);
ALTER TABLE tiered MOVE PARTITION 1 TO DISK 'remote';

CREATE TABLE inline (v UInt16) ENGINE = MergeTree ORDER BY v
SETTINGS disk = disk(type = encrypted, disk = 'default', path = 'mnt/inline/', algorithm = 'AES_192_CTR', key = 'a third key, of 24 bytes');
INSERT INTO inline VALUES (4), (5);

CREATE TABLE columns (
    k UInt16,
    v UInt16 CODEC(AES_128_GCM_SIV),
    s String CODEC(ZSTD, AES_256_GCM_SIV),
    INDEX by_v v TYPE minmax
) ENGINE = MergeTree ORDER BY k
SETTINGS min_bytes_for_wide_part = 0, index_granularity = 256, default_compression_codec = 'LZ4, AES_128_GCM_SIV';
INSERT INTO columns SELECT number, number * 3, toString(number) FROM numbers(1000);

CREATE TABLE compact (k UInt16, v UInt16 CODEC(Delta, LZ4, AES_128_GCM_SIV)) ENGINE = MergeTree ORDER BY k;
INSERT INTO compact VALUES (1, 10), (2, 20);

CREATE TABLE log (v UInt16 CODEC(AES_256_GCM_SIV)) ENGINE = TinyLog;
INSERT INTO log VALUES (1), (2);
