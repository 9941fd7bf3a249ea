ATTACH TABLE _ UUID '5409a001-0000-4000-8000-000000000002'
(
    `id` UInt32,
    `name` String,
    `category` LowCardinality(String),
    `price` Decimal(9, 2),
    `tags` Array(LowCardinality(String)),
    `attributes` Map(String, String)
)
ENGINE = MergeTree
ORDER BY id
SETTINGS index_granularity = 8192
