CREATE TABLE bytes (x UInt8) ENGINE = MergeTree ORDER BY x SAMPLE BY x SETTINGS index_granularity = 10;
INSERT INTO bytes SELECT number FROM numbers(256);
CREATE TABLE hashed (id UInt32) ENGINE = ReplacingMergeTree ORDER BY cityHash64(id) SAMPLE BY cityHash64(id);
INSERT INTO hashed SELECT number FROM numbers(200);
INSERT INTO hashed SELECT number FROM numbers(100);
CREATE VIEW chosen AS SELECT x, {label:String} AS label FROM bytes WHERE x = {least:UInt8} OR x IN {others:Array(UInt8)};
CREATE TABLE thirds (price Decimal(9, 2), third Decimal(9, 2) ALIAS price / 3) ENGINE = MergeTree ORDER BY price;
INSERT INTO thirds SELECT number FROM numbers(11);
