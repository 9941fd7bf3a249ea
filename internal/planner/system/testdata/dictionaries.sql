-- A dictionary of each layout whose name system.dictionaries spells in a way of its own.
CREATE TABLE src (k UInt32, s String, a Date, b Nullable(Date), v UInt8) ENGINE = MergeTree ORDER BY k;
CREATE DICTIONARY ranged (k UInt32, a Date, b Nullable(Date), v UInt8) PRIMARY KEY k
SOURCE(CLICKHOUSE(TABLE 'src' WHERE 'k > 1')) LIFETIME(5) LAYOUT(RANGE_HASHED()) RANGE(MIN a MAX b);
CREATE DICTIONARY sparse (k UInt32, s String, v UInt8) PRIMARY KEY s, k
SOURCE(CLICKHOUSE(QUERY 'SELECT s, k, v FROM default.src')) LIFETIME(MIN 1 MAX 2) LAYOUT(SPARSE_HASHED());
CREATE DICTIONARY trie (s String, v UInt8) PRIMARY KEY s SOURCE(CLICKHOUSE(TABLE 'src')) LIFETIME(0) LAYOUT(IP_TRIE());
CREATE DICTIONARY direct (k Int32, v UInt8) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE 'src')) LAYOUT(DIRECT());
CREATE DICTIONARY arrays (k UInt32, v UInt8) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE 'src')) LIFETIME(0) LAYOUT(COMPLEX_KEY_HASHED_ARRAY());
CREATE TABLE over_direct (k UInt64, v UInt8) ENGINE = Dictionary(direct);
