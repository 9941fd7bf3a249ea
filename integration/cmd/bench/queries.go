package main

// A query is timed on the table of ten million rows.
type query struct {
	name, sql string
	scan      bool // its time should grow with the rows, and no faster
	parallel  bool // it should gain from every thread
}

var queries = []query{
	{name: "sum of numbers", sql: "SELECT sum(bytes), sum(visitor), max(status) FROM requests", scan: true, parallel: true},
	{name: "filtered count", sql: "SELECT count() FROM requests WHERE status = 404 AND bytes > 1000", scan: true},
	{name: "greatest string", sql: "SELECT max(url) FROM requests", scan: true, parallel: true},
	{name: "substring search", sql: "SELECT count() FROM requests WHERE url LIKE '%coupon%'", scan: true, parallel: true},
	{name: "ZSTD strings", sql: "SELECT count() FROM requests WHERE agent LIKE '%Android%'", scan: true},
	{name: "PREWHERE", sql: "SELECT max(url), max(agent) FROM requests WHERE bytes = 123456"},
	{name: "primary key range", sql: "SELECT count(), avg(millis) FROM requests WHERE tenant = 42 AND at >= '2025-03-10' AND at < '2025-03-12'"},
	{name: "skip index", sql: "SELECT at, url FROM requests WHERE millis > 50000 ORDER BY at"},
	{name: "top rows", sql: "SELECT * FROM requests ORDER BY bytes DESC, request_id LIMIT 10"},
	{name: "few groups", sql: "SELECT country, method, count(), avg(bytes) FROM requests GROUP BY country, method ORDER BY country, method"},
	{name: "time buckets", sql: "SELECT toStartOfHour(at) AS hour, countIf(status >= 500) FROM requests GROUP BY hour ORDER BY hour"},
	{name: "many groups", sql: "SELECT visitor, count() AS n FROM requests GROUP BY visitor ORDER BY n DESC, visitor LIMIT 10", parallel: true},
	{name: "string groups", sql: "SELECT url, count() AS n FROM requests GROUP BY url ORDER BY n DESC, url LIMIT 10", parallel: true},
	{name: "a group for each row", sql: "SELECT request_id, address, sum(bytes) AS n FROM requests GROUP BY request_id, address ORDER BY n DESC, request_id LIMIT 10", parallel: true},
	{name: "exact distinct", sql: "SELECT country, count(DISTINCT visitor) AS n FROM requests GROUP BY country ORDER BY n DESC, country LIMIT 10"},
	{name: "regular expression", sql: "SELECT extract(url, '/catalog/([a-z]+)/') AS shelf, count() FROM requests GROUP BY shelf ORDER BY shelf"},
	{name: "join", sql: "SELECT country, count() FROM requests AS r JOIN (SELECT DISTINCT visitor FROM requests WHERE search LIKE 'toys %') AS s ON r.visitor = s.visitor GROUP BY country ORDER BY country"},
}
