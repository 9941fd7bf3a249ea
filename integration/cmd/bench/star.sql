-- A star schema of synthetic deliveries, with five dimensions.
CREATE TABLE days (day_id UInt32, day Date, year UInt16, month UInt8, weekday UInt8) ENGINE = MergeTree ORDER BY day_id;
INSERT INTO days SELECT number, toDate('2000-01-01') + number AS day, toYear(day), toMonth(day), toDayOfWeek(day) FROM numbers(15000);

CREATE TABLE depots (depot_id UInt32, region String, depot_name String) ENGINE = MergeTree ORDER BY depot_id;
INSERT INTO depots SELECT number, ['north', 'east', 'south', 'west', 'islands'][1 + number % 5], concat('depot ', toString(number)) FROM numbers(60);

CREATE TABLE couriers (courier_id UInt32, vehicle String, hired UInt16) ENGINE = MergeTree ORDER BY courier_id;
INSERT INTO couriers SELECT number, ['bicycle', 'van', 'van', 'lorry'][1 + cityHash64(number) % 4], 2005 + number % 20 FROM numbers(4000);

CREATE TABLE senders (sender_id UInt32, trade String, sender_name String) ENGINE = MergeTree ORDER BY sender_id;
INSERT INTO senders SELECT number, concat('trade ', toString(cityHash64(number, 1) % 40)), hex(cityHash64(number, 2)) FROM numbers(50000);

CREATE TABLE homes (home_id UInt64, town String, floor UInt8) ENGINE = MergeTree ORDER BY home_id;
INSERT INTO homes SELECT number * 7, concat('town ', toString(cityHash64(number, 3) % 900)), cityHash64(number, 4) % 12 FROM numbers(2000000);

CREATE TABLE deliveries (
    delivery_id UInt64,
    on_day UInt32,
    depot UInt32,
    courier Nullable(UInt32),
    sender UInt32,
    home UInt64,
    grams UInt32,
    fee Decimal(9, 2)
) ENGINE = MergeTree ORDER BY delivery_id;
INSERT INTO deliveries
SELECT
    number,
    7300 + intDiv(number, 5500),
    cityHash64(number, 5) % 60,
    nullIf(cityHash64(number, 6) % 4000, 0),
    toUInt32(pow(50000, cityHash64(number, 7) / 18446744073709551616.)) - 1,
    cityHash64(number, 8) % 2000000 * 7,
    cityHash64(number, 9) % 30000,
    cityHash64(number, 10) % 2000 / 100
FROM numbers(10000000);
OPTIMIZE TABLE deliveries FINAL;
