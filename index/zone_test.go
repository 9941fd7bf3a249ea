package index_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

func loadZone(t testing.TB, name string) *calendar.Zone {
	t.Helper()
	zone, err := calendar.LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// The right zone prunes exactly. Under another, a key is of no use, but the rows are the same.
func TestWriterZone(t *testing.T) {
	known, unknown, mistaken := open(t, "zones", loadZone(t, "Asia/Kathmandu")), open(t, "zones", nil), open(t, "zones", calendar.UTC)
	unknown.run("SET session_timezone = 'UTC'")
	const evening = "moment BETWEEN 1706904000 AND 1706907600" // 20:00 to 21:00 in UTC, and the next day there
	for _, c := range []struct {
		from, count  string
		known, other int
	}{
		{"daily WHERE " + evening, "4", 10, 80},
		{"daily WHERE moment IN (1706904000, 1707163200)", "2", 20, 80},
		{"daily WHERE toDate(moment) = '2024-02-02'", "72", 19, 80},
		{"precise WHERE " + evening, "4", 10, 80},
		{"precise WHERE moment >= 1707163200", "148", 20, 80},
		{"precise WHERE toDate(moment) = '2024-02-02'", "72", 19, 80},
		{"wrapped WHERE moment > 1600000000", "2", -1, -1},
		{"counted WHERE " + evening, "4", 10, 80},
		{"hourly WHERE moment = 1706644800", "1", 3, 100},
		{"monthly WHERE " + evening, "4", 18, 18},
		{"monthly WHERE toYYYYMM(moment) = 202401", "144", 25, 25},
	} {
		known.expect("SELECT count() FROM "+c.from, c.count, c.known)
		unknown.expect("SELECT count() FROM "+c.from, c.count, c.other)
		mistaken.expect("SELECT count() FROM "+c.from, c.count, c.other)
	}
}

func TestOneRowInAnotherDay(t *testing.T) {
	const query = "SELECT sum(id) FROM moved.rare WHERE toDate(moment) = '2024-01-31' AND id > 1022"
	if sum, _ := open(t, "moved", calendar.UTC).run(query); sum != "2048" {
		t.Errorf("%s = %s, want 2048", query, sum)
	}
	tokyo := open(t, "moved", loadZone(t, "Asia/Tokyo"))
	tokyo.expect(query+" SETTINGS session_timezone = 'Asia/Tokyo'", "1023", 1)
}

func TestFinalMergesInTheGivenZone(t *testing.T) {
	open(t, "moved", loadZone(t, "Asia/Tokyo")).expect("SELECT count() FROM moved.twins FINAL", "4", -1)
	open(t, "moved", calendar.UTC).expect("SELECT count() FROM moved.twins FINAL", "3", -1)
}

// TestAnyZone holds each way of reading less against a query that can use none, whatever zone the parts are said to have.
func TestAnyZone(t *testing.T) {
	const rounds = 25
	sites := subject{"site", "0|1|3|4"}
	for seed, zones := range [][2]string{{"UTC", "UTC"}, {"Asia/Tokyo", "Asia/Tokyo"}, {"America/Lima", "America/Lima"}, {"Asia/Tokyo", "Asia/Kathmandu"}} {
		d := open(t, "moved", loadZone(t, zones[0]))
		d.run("SET session_timezone = '" + zones[1] + "'")
		g := generator{rand.New(rand.NewPCG(uint64(seed), 2)), []subject{moment, day, clock, sites}, ""}
		// FINAL leaves the greatest id of each key.
		newest := func(table, key string) string {
			return fmt.Sprintf("(SELECT * FROM moved.%s ORDER BY id DESC LIMIT 1 BY %s)", table, strings.ReplaceAll(key, "?", "'"+zones[0]+"'"))
		}
		for _, c := range []struct{ from, rows, settings string }{
			{"moved.daily", "moved.daily", ""},
			{"moved.merged", "moved.merged", ""},
			{"moved.days", "moved.days", ""},
			{"moved.latest FINAL", newest("latest", "toDate(moment, ?), site"), ""},
			{"moved.suffix FINAL", newest("suffix", "site, toHour(moment, ?)"), ""},
			{"moved.monthly FINAL", newest("monthly", "_partition_id, site"), " SETTINGS do_not_merge_across_partitions_select_final = 1"},
		} {
			for range rounds {
				condition := g.condition(2)
				for _, pair := range [][2]string{
					{"count() FROM %s WHERE %s", "countIf(ifNull(%[2]s, 0)) FROM %[1]s"},
					{"min(moment), max(moment) FROM %s WHERE %s", "minIf(moment, %[2]s), maxIf(moment, %[2]s) FROM %[1]s"},
					{"groupArray(site) FROM (SELECT site FROM %s WHERE %s ORDER BY site DESC LIMIT 9)", "arraySlice(arrayReverseSort(groupArrayIf(site, %[2]s)), 1, 9) FROM %[1]s"},
				} {
					query := "SELECT " + fmt.Sprintf(pair[0], c.from, condition) + c.settings
					want, _ := d.run("SELECT " + fmt.Sprintf(pair[1], c.rows, condition) + noIndexes + ", optimize_read_in_order = 0")
					if got, _ := d.run(query); got != want {
						t.Errorf("in %s, %s = %s, want %s", zones, query, got, want)
					}
				}
			}
		}
	}
}

func TestRefutedUTC(t *testing.T) {
	d := open(t, "moved", nil)
	refused := func(query string) {
		t.Helper()
		for range 2 { // the second time from the caches
			if rows, _, err := d.try(query); err == nil || !strings.Contains(err.Error(), "timezone=") {
				t.Errorf("%s = %q, %v; want a request for the zone", query, rows, err)
			}
		}
	}
	for _, table := range []string{"daily", "merged", "days", "latest", "monthly", "stamped"} {
		refused("SELECT max(moment) FROM moved." + table)
	}
	refused("SELECT count() FROM moved.latest FINAL")
	refused("SELECT count() FROM moved.suffix FINAL")
	refused("SELECT sum(hour) FROM moved.stamped SETTINGS session_timezone = 'UTC'")
	refused("SELECT (SELECT max(toHour(moment)) FROM moved.days)")
	for e := range strings.SplitSeq("moment|[moment]|moment::Dynamic|toString(moment)|toDate(moment)|toHour(moment)|toYear(moment)"+
		"|moment > '2024-01-31 00:00:00'|moment IN ('2024-01-31 00:00:00')|moment > toDateTime('2024-01-31 00:00:00')|moment > day|day < today()"+
		"|toUnixTimestamp(day)|toDate(id)|toUInt32(moment + INTERVAL 1 DAY)|toUInt32(toStartOfDay(day))|toUInt32(day + INTERVAL 1 HOUR)"+
		"|formatDateTime(moment, '%F')|dateDiff('day', moment, now())|timezone()|serverTimezone()|toUInt32(parseDateTimeBestEffort('2024-01-01'))"+
		"|toUInt32(parseDateTime('2024', '%Y'))|toJSONString(moment)|concat('', moment)|toUInt32(JSONExtract('\"2024-01-01 00:00:00\"', 'DateTime'))", "|") {
		refused("SELECT " + e + " FROM moved.stamped LIMIT 1")
	}
	for _, c := range [][2]string{
		{"toUnixTimestamp(moment)", "1706572800"},
		{"moment < now() - INTERVAL 1 HOUR", "1"},
		{"moment = toDateTime(1706572800) AND moment IN (fromUnixTimestamp(1706572800))", "1"},
		{"moment > '2024-01-30 08:00:00'::DateTime('Asia/Tokyo')", "1"},
		{"toTimeZone(moment, 'Asia/Tokyo'), toDate(moment, 'Asia/Tokyo')", "2024-01-30 09:00:00\t2024-01-30"},
		{"day, day + 1, day - INTERVAL 1 MONTH, toYYYYMM(day), toMonday(day), day = '2024-01-30'", "2024-01-30\t2024-01-31\t2023-12-30\t202401\t2024-01-29\t1"},
		{"formatDateTime(day, '%d'), dateDiff('day', day, day + 2), toDate32(day), toString(day)", "30\t2\t2024-01-30\t2024-01-30"},
		{"toUInt32(toStartOfMinute(moment + 61)), dateDiff('second', moment, moment + 5), moment - moment", "1706572860\t5\t0"},
		{"toUnixTimestamp64Milli(toDateTime64(moment, 3)), toUInt32(greatest(moment, moment::Nullable(DateTime)))", "1706572800000\t1706572800"},
	} {
		if got, _ := d.run("SELECT " + c[0] + " FROM moved.stamped ORDER BY moment LIMIT 1"); got != c[1] {
			t.Errorf("%s = %q, want %q", c[0], got, c[1])
		}
	}
	for _, c := range [][2]string{
		{"SELECT count() FROM moved.daily WHERE moment >= 1706572800 + 2100 * 100", "60"},
		{"SELECT count() FROM moved.monthly FINAL", "5"},
		{"SELECT min(moment) FROM moved.days SETTINGS session_timezone = 'UTC'", "2024-01-30 00:00:00"},
		{"SELECT min(moment) FROM moved.given", "2024-01-30 00:00:00"},
	} {
		if got, _ := d.run(c[0]); got != c[1] {
			t.Errorf("%s = %q, want %q", c[0], got, c[1])
		}
	}
}

func BenchmarkLookupInZone(b *testing.B) {
	for name, zone := range map[string]*calendar.Zone{"given": calendar.UTC, "assumed": nil} {
		b.Run(name, func(b *testing.B) {
			d := open(b, "moved", zone)
			b.ReportAllocs()
			for b.Loop() {
				d.run("SELECT max(moment) FROM moved.given WHERE moment = '2024-02-01 00:25:00'")
			}
		})
	}
}
