package mergetree_test

import (
	"fmt"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/mergetreetest"
)

func TestMySQLMeanings(t *testing.T) {
	db := open(t, shop+"?dialect=mysql")
	for query, want := range map[string]any{
		`SELECT "id" FROM users LIMIT 1`:                                                       "id",
		"SELECT count(*) FROM users WHERE id = 1 || id = 2":                                    uint64(2),
		"SELECT id FROM users WHERE email COLLATE utf8mb4_general_ci = 'USER_7@example.com'":   int64(7),
		"SELECT count(*) FROM (SELECT 1 UNION SELECT 1) AS u":                                  uint64(1),
		"SELECT id FROM users WHERE id = 3 LOCK IN SHARE MODE":                                 int64(3),
		"SELECT id FROM users USE INDEX (by_email) WHERE id = 3 FOR UPDATE":                    int64(3),
		"SELECT p.name FROM users u LEFT JOIN products p ON p.id = u.id WHERE u.id = 99":       nil,
		"SELECT is_nullable FROM information_schema.columns WHERE column_name = 'referrer_id'": "YES",
		"WITH w AS (SELECT \"a\" AS s, 0 || 1 AS b) SELECT s FROM w WHERE b FOR SHARE":         "a",
	} {
		if got := one[any](t, db, query); got != want {
			t.Errorf("%s: got %#v, want %#v", query, got, want)
		}
	}
}

func TestNamesOfClashingColumns(t *testing.T) {
	const query = "SELECT o.id, u.id, p.id FROM orders o JOIN users u ON u.id = o.user_id JOIN products p ON p.id = o.product_id"
	for dialect, want := range map[string]string{"clickhouse": "[o.id u.id p.id]", "mysql": "[id id id]"} {
		var names []string
		for _, column := range columnTypes(t, open(t, shop+"?dialect="+dialect), query) {
			names = append(names, column.Name())
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%s: got %v, want %s", dialect, names, want)
		}
	}
}

func TestMySQLNamesInSubqueriesButNotInViews(t *testing.T) {
	const join = "SELECT b.id, a.id FROM t a JOIN t b ON b.id = a.id + 1 JOIN t c ON c.id = a.id"
	db := open(t, mergetreetest.Dir(t, `
		CREATE TABLE t (id UInt8) ENGINE = MergeTree ORDER BY id;
		INSERT INTO t VALUES (1), (2);
		CREATE VIEW v AS `+join)+"?dialect=mysql")
	for query, want := range map[string]string{
		"SELECT s.id FROM (" + join + ") AS s":      "2",
		"SELECT concat(*) FROM (" + join + ") AS s": "21",
		"SELECT `b.id` FROM v":                      "2",
	} {
		if got := one[string](t, db, query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

// ClickHouse refuses a string with a time of day beside a date. It must act as the time would.
func TestDatesCompareWithTimeStrings(t *testing.T) {
	dir := mergetreetest.Dir(t, `
		CREATE TABLE days (day Date) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY day SETTINGS index_granularity = 1;
		INSERT INTO days SELECT toDate('2024-01-29') + number FROM numbers(6)`)
	for _, zone := range []string{"UTC", "Asia/Tokyo"} {
		db := open(t, dir+"?timezone="+zone)
		for condition, want := range map[string]string{
			"day = '2024-02-01 00:00:00'":                                          "[1]",
			"day = '2024-02-01 00:00:00.001'":                                      "[]",
			"day < '2024-01-31 00:00:01'":                                          "[29,30,31]",
			"day <= '2024-01-30 23:59:59'":                                         "[29,30]",
			"day >= '2024-01-31 12:00:00'":                                         "[1,2,3]",
			"'2024-02-01 12:00:00' < day":                                          "[2,3]",
			"day BETWEEN '2024-01-30 01:00:00' AND '2024-02-01 01:00:00'":          "[1,31]",
			"day < '1960-01-01 12:00:00' OR day > '2200-01-01 12:00:00'":           "[]",
			"day IN ('2024-01-30 00:00:00', '2024-01-31 12:00:00', '2024-02-02')":  "[2,30]",
			"(day, 1) IN (('2024-01-30 00:00:00', 1), ('2024-01-31 12:00:00', 1))": "[30]",
		} {
			var got string
			var stats mergetree.Stats
			query := "SELECT toString(arraySort(groupArray(toDayOfMonth(day)))) FROM days WHERE " + condition
			err := db.QueryRowContext(mergetree.WithStats(t.Context(), &stats), query).Scan(&got)
			if err != nil || got != want || stats.RowsRead > 4 {
				t.Errorf("%s in %s: got %s, %v from %d rows; want %s from at most 4", condition, zone, got, err, stats.RowsRead, want)
			}
		}
		if got := one[int](t, db, "SELECT count() FROM days WHERE day != '2024-02-01 12:00:00' AND day NOT IN ('2024-02-02 12:00:00')"); got != 6 {
			t.Errorf("%d days differ from noon, want 6", got)
		}
		for _, condition := range []string{"day = '2024-02-01 at noon'", "day IN ('2024-02-01 at noon')"} {
			_, err := db.Exec("SELECT * FROM days WHERE " + condition)
			wantError(t, err, "at noon")
		}
	}
}
