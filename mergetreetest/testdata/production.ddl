CREATE DATABASE IF NOT EXISTS logs ON CLUSTER main ENGINE = Replicated('/clickhouse/databases/logs', '{shard}', '{replica}');

CREATE TABLE logs.requests_local ON CLUSTER '{cluster}'
(
    `at` DateTime64(3, 'UTC') COMMENT 'When it arrived' CODEC(Delta(8), ZSTD(1)),
    `host` LowCardinality(String) CODEC(ZSTD(1)),
    `status` UInt16 DEFAULT 200 CODEC(T64, LZ4HC(9)),
    `body` String CODEC(ZSTD(3)) TTL toDateTime(at) + toIntervalYear(50),
    `version` UInt32,
    `day` Date MATERIALIZED toDate(at),
    INDEX body_words body TYPE tokenbf_v1(32768, 3, 0) GRANULARITY 1,
    INDEX body_text body TYPE text(tokenizer = 'splitByNonAlpha') GRANULARITY 100000000,
    CONSTRAINT known_status CHECK status < 600,
    PROJECTION by_status
    (
        SELECT
            status,
            count()
        GROUP BY status
    )
)
ENGINE = ReplicatedReplacingMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}', version)
PARTITION BY toYYYYMM(day)
PRIMARY KEY host
ORDER BY (host, at)
TTL toDateTime(at) + toIntervalDay(7) TO VOLUME 'cold', toDateTime(at) + toIntervalYear(60)
SETTINGS storage_policy = 'tiered', index_granularity = 8192, ttl_only_drop_parts = 1, deduplicate_merge_projection_mode = 'rebuild'
COMMENT 'One row for each request';

INSERT INTO logs.requests_local (at, host, status, body) VALUES
('2024-05-01 10:00:00.250', 'b', 404, 'two
lines'),
('2024-06-01 00:00:00', 'a', DEFAULT, 'ok');
