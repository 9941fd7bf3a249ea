CREATE TABLE orders (id UInt64, total Decimal(9, 2)) ENGINE = ReplacingMergeTree ORDER BY id;
