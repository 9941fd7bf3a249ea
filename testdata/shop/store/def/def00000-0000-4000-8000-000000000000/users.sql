ATTACH TABLE _ UUID '5409a001-0000-4000-8000-000000000001'
(
    `id` UInt32,
    `email` String,
    `country` LowCardinality(String),
    `plan` Enum8('free' = 1, 'plus' = 2, 'business' = 3),
    `signed_up` Date,
    `referrer_id` Nullable(UInt32),
    INDEX by_email email TYPE bloom_filter GRANULARITY 1
)
ENGINE = MergeTree
ORDER BY id
SETTINGS index_granularity = 64
