CREATE TABLE source (id UInt64, parent UInt64, s String, n Nullable(UInt8), low Date, high Nullable(Date), net String) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO source VALUES
    (1, 0, 'a', NULL, '2020-01-01', '2020-01-10', '10.0.0.0/8'), (1, 0, 'again', 1, '2020-01-05', NULL, '10.1.0.0/16'),
    (2, 1, 'b', 2, '2020-01-01', '1970-01-01', '2001:db8::/32'), (3, 9, 'c', 3, '2020-01-01', '2020-01-02', '1.2.3.4'),
    (4, 5, 'd', 3, '2020-01-01', '2020-01-02', '10.1.255.0/24'), (5, 4, 'e', 3, '2020-01-01', '2020-01-02', '::ffff:5.0.0.0/104'),
    (4, 5, 'd2', 3, '2020-01-01', '2020-01-04', '7.7.7.7/8'), (4, 5, 'd3', 3, '2020-01-01', '2020-01-02', 'ffff::/16'),
    (6, 1, 'f', 4, '2020-01-01', '2020-01-02', '255.255.255.0/24'), (7, 2, 'g', 4, '2020-01-01', '2020-01-02', '8.0.0.0/8'),
    (8, 6, 'h', 4, '2020-01-01', '2020-01-02', '9.0.0.0/8');

CREATE DICTIONARY hashed (s String DEFAULT 'no', id UInt32, n Nullable(UInt8) DEFAULT 4, twice UInt64 EXPRESSION id * 2) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(HASHED());
CREATE DICTIONARY flat (id UInt64, parent UInt64 HIERARCHICAL, s String) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(FLAT());
CREATE DICTIONARY sparse (id UInt64, s String) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(SPARSE_HASHED());
CREATE DICTIONARY arrayed (id UInt64, s String) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(HASHED_ARRAY());
CREATE DICTIONARY cached (id UInt64, s String) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(CACHE(SIZE_IN_CELLS 10));
CREATE DICTIONARY direct (id UInt64, s String) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LAYOUT(DIRECT());
CREATE DICTIONARY pairs (id UInt8, s String, parent UInt8) PRIMARY KEY s, id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(COMPLEX_KEY_HASHED());
CREATE DICTIONARY words (s String, id UInt8) PRIMARY KEY s
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default' WHERE 'id < 3')) LIFETIME(1000) LAYOUT(COMPLEX_KEY_HASHED_ARRAY());
CREATE DICTIONARY earliest (id UInt64, s String, low Date, high Nullable(Date)) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(RANGE_HASHED()) RANGE(MIN low MAX high);
CREATE DICTIONARY latest (id UInt64, s String, low Date, high Nullable(Date)) PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(COMPLEX_KEY_RANGE_HASHED(range_lookup_strategy 'max')) RANGE(MIN low MAX high);
CREATE DICTIONARY networks (net String, s String) PRIMARY KEY net
SOURCE(CLICKHOUSE(TABLE 'source' DB 'default')) LIFETIME(1000) LAYOUT(IP_TRIE(ACCESS_TO_KEY_FROM_ATTRIBUTES 1));
CREATE DICTIONARY by_name (id UInt64, s String, net String) PRIMARY KEY id
SOURCE(CLICKHOUSE(QUERY 'SELECT net, id, s FROM default.source')) LIFETIME(1000) LAYOUT(HASHED());
CREATE DICTIONARY by_position (s String, id UInt64) PRIMARY KEY id
SOURCE(CLICKHOUSE(QUERY 'SELECT id + 1, dictGet(''default.hashed'', ''s'', id) FROM default.source')) LIFETIME(1000) LAYOUT(HASHED());

CREATE TABLE patterns (id UInt64, parent_id UInt64, regexp String, keys Array(String), values Array(String)) ENGINE = TinyLog;
INSERT INTO patterns VALUES
    (1, 0, 'box/([0-9]+)', ['name', 'version'], ['Box', '$1']), (2, 0, '([a-z0-9]+)/kit', ['name', 'n'], ['Kit $1', '3']),
    (3, 2, '33/', ['version'], ['13']), (4, 2, '3[12]/', ['version', 'name'], ['12', 'Inner']), (5, 0, 'kit(s?)', ['name', 'version'], ['Last', '$1']);
CREATE DICTIONARY tree (regexp String, name String DEFAULT 'none', version Nullable(String), n UInt8) PRIMARY KEY regexp
SOURCE(CLICKHOUSE(TABLE 'patterns' DB 'default')) LIFETIME(1000) LAYOUT(REGEXP_TREE);

CREATE TABLE events (id UInt8, label String ALIAS dictGet('default.hashed', 's', id)) ENGINE = MergeTree ORDER BY id;
INSERT INTO events VALUES (1), (2), (99);
ALTER TABLE events ADD COLUMN added String DEFAULT dictGet('default.flat', 's', id);
CREATE VIEW labelled AS SELECT id, dictHas('hashed', id) AS known FROM events;
CREATE TABLE as_table (id UInt64, s String) ENGINE = Dictionary(sparse);

CREATE TABLE first (v String, k UInt8, l LowCardinality(String), a Array(UInt8)) ENGINE = Join(ANY, LEFT, k);
INSERT INTO first VALUES ('a', 1, 'x', [1]), ('b', 1, 'y', []), ('c', 2, 'z', []);
INSERT INTO first VALUES ('d', 2, 'w', []);
CREATE TABLE last (k UInt8, s String, v String) ENGINE = Join(ANY, LEFT, k, s) SETTINGS join_any_take_last_row = 1, join_use_nulls = 1;
INSERT INTO last VALUES (1, 's', 'a'), (1, 's', 'b');
CREATE TABLE every (k Nullable(UInt8), v String) ENGINE = Join(ALL, INNER, k);
INSERT INTO every VALUES (1, 'a'), (1, 'b'), (NULL, 'n');
