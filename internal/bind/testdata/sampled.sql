CREATE TABLE bytes (x UInt8) ENGINE = MergeTree ORDER BY x SAMPLE BY x SETTINGS index_granularity = 10;
INSERT INTO bytes SELECT number FROM numbers(256);
CREATE TABLE hashed (id UInt32) ENGINE = ReplacingMergeTree ORDER BY cityHash64(id) SAMPLE BY cityHash64(id);
INSERT INTO hashed SELECT number FROM numbers(200);
INSERT INTO hashed SELECT number FROM numbers(100);
CREATE VIEW chosen AS SELECT x, {label:String} AS label FROM bytes WHERE x = {least:UInt8} OR x IN {others:Array(UInt8)};
