ATTACH TABLE _ UUID '5409a001-0000-4000-8000-000000000003'
(
    `id` UInt64,
    `ordered_at` DateTime('UTC'),
    `user_id` UInt32,
    `product_id` UInt32,
    `quantity` UInt8,
    `total` Decimal(12, 2),
    `discount_percent` UInt8,
    `status` Enum8('paid' = 1, 'shipped' = 2, 'delivered' = 3, 'refunded' = 4),
    `channel` LowCardinality(String),
    `rating` Nullable(UInt8),
    `payment_id` UUID,
    INDEX by_id id TYPE minmax GRANULARITY 1,
    INDEX by_status status TYPE set(4) GRANULARITY 1,
    INDEX by_payment payment_id TYPE bloom_filter GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(ordered_at)
ORDER BY (ordered_at, id)
SETTINGS index_granularity = 128, min_rows_for_wide_part = 500, min_bytes_for_wide_part = 0
