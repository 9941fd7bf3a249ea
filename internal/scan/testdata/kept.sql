-- Long strings, with their sizes apart and inline. Frames end inside granules, and some are stored as they are.
CREATE TABLE sized (id UInt16, text String, digits String, plain String CODEC(NONE), maybe Nullable(String)) ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 100, min_bytes_for_wide_part = 0, min_compress_block_size = 9000, max_compress_block_size = 12000;
INSERT INTO sized SELECT number, if(number % 11 = 0, '', concat(toString(number), repeat('-', if(number = 500, 20000, number % 200)))),
    leftPad(toString(number), 40, '0'), if(number % 100 = 0, repeat('p', 3000), 'p'), nullIf(repeat('m', number % 90), '') FROM numbers(1000);

CREATE TABLE inline AS sized ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 100, min_bytes_for_wide_part = 0, min_compress_block_size = 9000, max_compress_block_size = 12000,
    serialization_info_version = 'basic', string_serialization_version = 'single_stream';
INSERT INTO inline SELECT * FROM sized;
