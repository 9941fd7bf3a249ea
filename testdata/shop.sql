-- output: folder
-- The README's sample: a small shop in the first quarter of 2025. Every value is generated.

CREATE TABLE users UUID '5409a001-0000-4000-8000-000000000001' (
    id UInt32,
    email String,
    country LowCardinality(String),
    plan Enum8('free' = 1, 'plus' = 2, 'business' = 3),
    signed_up Date,
    referrer_id Nullable(UInt32),
    INDEX by_email email TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree ORDER BY id
SETTINGS index_granularity = 64;

INSERT INTO users SELECT
    number AS id,
    concat('user_', toString(id), '@example.com'),
    ['US', 'US', 'US', 'DE', 'DE', 'GB', 'FR', 'BR', 'IN', 'JP'][1 + cityHash64(id, 'country') % 10],
    ['free', 'free', 'free', 'free', 'plus', 'plus', 'business'][1 + cityHash64(id, 'plan') % 7],
    toDate('2024-01-01') + intDiv(id * 365, 200),
    if(id > 10 AND cityHash64(id, 'referred') % 4 = 0, 1 + cityHash64(id, 'referrer') % greatest(id - 1, 1), NULL)
FROM numbers(1, 200);

CREATE TABLE products UUID '5409a001-0000-4000-8000-000000000002' (
    id UInt32,
    name String,
    category LowCardinality(String),
    price Decimal(9, 2),
    tags Array(LowCardinality(String)),
    attributes Map(String, String)
) ENGINE = MergeTree ORDER BY id;

INSERT INTO products
WITH
    1 + intDiv(number, 4) AS kind,
    ['Black', 'White', 'Green', 'Red'][1 + number % 4] AS color
SELECT
    number + 1,
    concat(color, ' ', ['kettle', 'mug', 'skillet', 'desk lamp', 'notebook', 'keyboard', 'backpack', 'tent', 'raincoat', 'scarf'][kind]),
    ['kitchen', 'kitchen', 'kitchen', 'office', 'office', 'office', 'outdoors', 'outdoors', 'clothing', 'clothing'][kind],
    toDecimal32([39, 9, 45, 32, 6, 79, 64, 189, 95, 24][kind] + number % 4, 2) - toDecimal32('0.01', 2),
    arrayFilter(tag -> cityHash64(number, tag) % 3 = 0, ['new', 'sale', 'gift', 'recycled']),
    map('color', lower(color), 'material', ['steel', 'ceramic', 'iron', 'steel', 'paper', 'plastic', 'canvas', 'nylon', 'nylon', 'wool'][kind])
FROM numbers(40);

-- Parts of 500 rows or more are Wide. Few orders have a discount, so that column is stored sparse.
CREATE TABLE orders UUID '5409a001-0000-4000-8000-000000000003' (
    id UInt64,
    ordered_at DateTime('UTC'),
    user_id UInt32,
    product_id UInt32,
    quantity UInt8,
    total Decimal(12, 2),
    discount_percent UInt8,
    status Enum8('paid' = 1, 'shipped' = 2, 'delivered' = 3, 'refunded' = 4),
    channel LowCardinality(String),
    rating Nullable(UInt8),
    payment_id UUID,
    INDEX by_id id TYPE minmax GRANULARITY 1,
    INDEX by_status status TYPE set(4) GRANULARITY 1,
    INDEX by_payment payment_id TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toYYYYMM(ordered_at) ORDER BY (ordered_at, id)
SETTINGS index_granularity = 128, min_rows_for_wide_part = 500, min_bytes_for_wide_part = 0;

CREATE TEMPORARY TABLE generated AS
WITH
    1 + least(cityHash64(n, 'a') % 40, cityHash64(n, 'b') % 40) AS product,
    [1, 1, 1, 1, 2, 2, 3, 5][1 + cityHash64(n, 'quantity') % 8] AS quantity,
    if(cityHash64(n, 'discount') % 40 = 0, 15, 0) AS discount,
    multiIf(n >= 1970, 'paid', n >= 1900, 'shipped', cityHash64(n, 'refund') % 30 = 0, 'refunded', 'delivered') AS status,
    hex(sipHash128(n)) AS digits
SELECT
    10001 + n AS order_id,
    toDateTime('2025-01-01 00:00:00', 'UTC') + n * 3888 + cityHash64(n, 'time') % 3888,
    1 + least(cityHash64(n, 'c') % 200, cityHash64(n, 'd') % 200),
    product,
    quantity,
    toDecimal64(price, 2) * quantity * (100 - discount) / 100,
    discount,
    status,
    ['web', 'web', 'web', 'app', 'app', 'store'][1 + cityHash64(n, 'channel') % 6],
    if(status = 'delivered' AND cityHash64(n, 'rated') % 3 = 0, [1, 2, 3, 4, 4, 5, 5, 5][1 + cityHash64(n, 'rating') % 8], NULL),
    toUUID(concat(substring(digits, 1, 12), '4', substring(digits, 14, 3), '8', substring(digits, 18)))
FROM (SELECT number AS n FROM numbers(2000)) AS sequence
JOIN products ON products.id = product;

INSERT INTO orders SELECT * FROM generated WHERE order_id <= 11850;
INSERT INTO orders SELECT * FROM generated WHERE order_id > 11850;
