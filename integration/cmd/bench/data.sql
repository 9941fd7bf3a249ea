-- Synthetic requests to a web shop. {table} and {rows} are filled in.
CREATE TABLE {table} (
    tenant UInt32,
    at DateTime('UTC'),
    request_id UInt64,
    visitor UInt64,
    address UInt32,
    method LowCardinality(String),
    status UInt16,
    bytes UInt32,
    millis Float32,
    country LowCardinality(String),
    url String,
    search String,
    agent String CODEC(ZSTD(1)),
    INDEX by_millis millis TYPE minmax GRANULARITY 1
) ENGINE = MergeTree ORDER BY (tenant, at)
SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1, max_bytes_to_merge_at_min_space_in_pool = 1;

INSERT INTO {table}
WITH
    salt -> cityHash64(number, salt) / 18446744073709551616. AS share,
    (salt, n) -> toUInt64(pow(n, share(salt))) AS popular,
    ['garden', 'kitchen', 'lighting', 'outdoor', 'paper', 'storage', 'textile', 'tools', 'toys', 'travel', 'winter'] AS words,
    popular(1, 3000000) AS item,
    cityHash64(intDiv(number, 5), 2) % intDiv({rows}, 6) AS person
SELECT
    popular(3, 2000),
    toDateTime('2025-03-01 00:00:00', 'UTC') + intDiv(number * 2592000, {rows}),
    cityHash64(number),
    cityHash64(person, 4),
    toUInt32(cityHash64(person, 5)),
    ['GET', 'POST', 'PUT', 'DELETE'][least(popular(6, 3) + (share(7) < 0.01) * 2, 4)],
    [200, 304, 302, 404, 500][least(popular(8, 6), 5)],
    200 + popular(9, 200000),
    if(number % 1000003 = 7, 99000, round(pow(3000, share(10)), 1)),
    concat(char(65 + person % 13), char(65 + person % 7)),
    concat('https://', words[1 + item % 11], '.example.com/catalog/', words[1 + intDiv(item, 11) % 11], '/item-', toString(item),
        if(item % 4 = 0, concat('?campaign=', lower(hex(cityHash64(item)))), ''), if(share(11) < 0.0005, '&coupon=spring', '')),
    if(share(12) < 0.1, concat(words[1 + number % 11], ' ', words[1 + item % 11], ' ', toString(popular(13, 500000))), ''),
    concat('Browser/', toString(90 + person % 40), '.0 (', ['Linux', 'Windows', 'Android', 'iOS'][1 + person % 4], ') Engine/', toString(person % 900))
FROM numbers({rows})
SETTINGS max_insert_threads = 1, min_insert_block_size_rows = 2500000, min_insert_block_size_bytes = 0;
