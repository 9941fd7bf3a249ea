-- The tables of a small application, in the shapes that ORMs expect.

CREATE TABLE companies (id UInt32, name String) ENGINE = MergeTree ORDER BY id;

INSERT INTO companies VALUES (1, 'Acme'), (2, 'Globex');

CREATE TABLE users (
    id UInt32,
    name String COMMENT 'as signed up',
    age UInt8 DEFAULT 18,
    active Bool,
    admin UInt8,
    company_id Nullable(UInt32),
    born Date,
    created_at DateTime,
    seen_at DateTime64(3),
    deleted_at Nullable(DateTime64(3)),
    INDEX by_name name TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree ORDER BY id;

INSERT INTO users VALUES
    (1, 'ann', 30, true, 1, 1, '1994-05-01', '2024-01-02 03:04:05', '2024-01-02 03:04:05.678', NULL),
    (2, 'Bob', 25, false, 0, 2, '1999-07-15', '2024-02-01 00:00:00', '2024-01-02 03:04:05.000', NULL),
    (3, 'o\'x\\y', 30, true, 0, NULL, '1994-11-30', '2024-03-01 00:00:00', '2024-03-01 00:00:00.000', NULL),
    (4, 'dee', 41, true, 0, 1, '1983-02-10', '2024-04-01 00:00:00', '2024-04-01 00:00:00.000', NULL),
    (5, 'eve', 52, false, 0, 2, '1972-09-09', '2024-05-01 00:00:00', '2024-05-01 00:00:00.000', '2024-06-01 00:00:00.000');

CREATE TABLE orders (
    id Int32,
    user_id UInt32,
    amount Decimal(9, 2),
    status Enum8('open' = 1, 'paid' = 2)
) ENGINE = MergeTree ORDER BY id;

INSERT INTO orders VALUES (1, 1, 10.5, 'paid'), (2, 1, 20, 'open'), (3, 2, 5.25, 'paid'), (4, 4, 100, 'paid');

CREATE VIEW adults AS SELECT id FROM users WHERE age >= 18;
