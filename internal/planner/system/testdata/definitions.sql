-- Definitions with secrets, and with settings that change answers.
CREATE TABLE sealed (
    k UInt8, box String DEFAULT encrypt('aes-128-ecb', toString(k), 'sixteen byte key'), tag String ALIAS HMAC('sha256', box, 'other key'),
    INDEX opened decrypt('aes-128-ecb', box, 'sixteen byte key') TYPE minmax
) ENGINE = MergeTree ORDER BY (k, encrypt('aes-128-ecb', toString(k), 'sixteen byte key'));
CREATE VIEW opened AS SELECT decrypt('aes-128-ecb', box, 'sixteen byte key') AS text FROM sealed;
CREATE DICTIONARY names (k UInt64, box String) PRIMARY KEY k
SOURCE(CLICKHOUSE(TABLE 'sealed' USER 'default' PASSWORD 'made up')) LIFETIME(0) LAYOUT(FLAT());
CREATE TABLE counted (number UInt8) AS numbers(3);

CREATE TABLE unshared (k UInt8, v UInt8, `v.a` Array(UInt8)) ENGINE = MergeTree ORDER BY k SETTINGS share_nested_offsets = 0;
INSERT INTO unshared VALUES (1, 1, [1, 2]);
ALTER TABLE unshared ADD COLUMN `v.b` Array(UInt8);
SYSTEM STOP MERGES unshared;
ALTER TABLE unshared DROP COLUMN v SETTINGS alter_sync = 0, mutations_sync = 0;

CREATE TABLE summed (k UInt8, v UInt8) ENGINE = SummingMergeTree ORDER BY k SETTINGS allow_tuple_element_aggregation = 1;
INSERT INTO summed VALUES (1, 1);
INSERT INTO summed VALUES (1, 2);
