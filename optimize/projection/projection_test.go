package projection_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

const (
	projected = "testdata/projected.zip"
	off       = " SETTINGS optimize_use_projections = 0"
)

func TestAnswers(t *testing.T) {
	sqltest.Answers(t, "testdata/projected.answers")
	sqltest.AnswersWithoutEachPass(t, "testdata/projected.answers")
}

func open(t *testing.T, change func(fstest.MapFS)) *sqltest.DB {
	t.Helper()
	files, err := fixture.Load(projected)
	if err != nil {
		t.Fatal(err)
	}
	if change != nil {
		change(files)
	}
	db := sqltest.OpenFS(t, files)
	db.Text("USE p")
	return db
}

// The first 600 of the 1800 visits are in a part without projections.
func TestProjectionsSpareRows(t *testing.T) {
	db := open(t, nil)
	for _, c := range []struct {
		query, projection string
		most              int64
	}{
		{"SELECT site, count() FROM visits GROUP BY site", "daily", 624},
		{"SELECT toDate(at) AS d, sum(amount) FROM visits WHERE kind = 'buy' GROUP BY d", "daily", 624},
		{"SELECT max(kind), uniqExact(site), quantileExact(score), sumIf(site, kind = 'buy'), sum(user + id) FROM visits", "daily", 624},
		{"SELECT site, avg(amount) FROM visits GROUP BY ROLLUP(site, kind)", "daily", 624},
		{"SELECT sum(user) FROM visits", "total", 601},
		{"SELECT user % 2, count() FROM visits GROUP BY 1", "odd", 648},
		{"SELECT at, length(tags) FROM visits WHERE user = 77", "by_user", 728},
		{"SELECT user FROM visits WHERE page = '/500'", "by_page", 728},
		{"SELECT b, sum(a) FROM merged GROUP BY b", "sums", 4},
		{"SELECT id FROM merged WHERE a = 7", "by_a", 16},
		{"SELECT b FROM merged WHERE c = 7", "by_c", 16},
		{"SELECT b, count() FROM replacing GROUP BY b", "counts", 3},
		{"SELECT toDate(at), sum(n) FROM zones GROUP BY 1", "daily", 105},
	} {
		if plan := db.Text("EXPLAIN " + c.query); !strings.Contains(plan, "projection "+c.projection) {
			t.Errorf("%s does not use %s:\n%s", c.query, c.projection, plan)
		}
		db.Text("SET use_query_condition_cache = 0")
		if with, without := db.Stats(c.query).RowsRead, db.Stats(c.query+off).RowsRead; with > c.most || without <= c.most {
			t.Errorf("%s reads %d rows, and %d without projections; want at most %d", c.query, with, without, c.most)
		}
	}
}

func TestProjectionsThatMustNotBeUsed(t *testing.T) {
	db := open(t, nil)
	for _, query := range []string{
		"SELECT count() FROM visits",
		"SELECT at FROM visits WHERE user = 77 AND id = 700",
		"SELECT toHour(at), count() FROM visits GROUP BY 1",
		"SELECT max(toHour(at)) FROM visits",
		"SELECT countIf(at < now()) FROM visits",
		"SELECT score, count() FROM visits GROUP BY score",
		"SELECT id FROM visits WHERE score = 1.5",
		"SELECT site, count() FROM visits WHERE rand() % 2 GROUP BY site",
		"SELECT count() FROM visits WHERE indexHint(user = 77)",
		"SELECT toDate(at), count() FROM visits GROUP BY 1 SETTINGS session_timezone = 'Europe/Berlin'",
		"SELECT id FROM visits SAMPLE 1/2 WHERE user = 77",
		"SELECT site, count() FROM visits GROUP BY site SETTINGS salvage = 1",
		"SELECT b, count() FROM replacing FINAL GROUP BY b",
		"SELECT b, sum(a) FROM deleted GROUP BY b",
		"SELECT b FROM patched WHERE c = 7",
		"SELECT id FROM redefined WHERE a % 16 = 3",
		"SELECT id FROM reattached WHERE bitXor(a, 85) = 3",
		"SELECT b, sum(a) FROM reattached GROUP BY b",
	} {
		db.Text("SELECT toDate(at), count() FROM visits GROUP BY 1") // what this confirms holds in UTC alone
		if plan := db.Text("EXPLAIN " + query); strings.Contains(plan, "projection ") {
			t.Errorf("%s:\n%s", query, plan)
		}
	}
}

func TestBrokenProjectionsArePassedOver(t *testing.T) {
	queries := []string{
		"SELECT b, sum(a), count() FROM merged GROUP BY b ORDER BY b",
		"SELECT id FROM merged WHERE a < 9 ORDER BY id",
		"SELECT id, b FROM merged WHERE c = 7",
		"SELECT id, at, tags FROM visits WHERE user = 77 ORDER BY id",
	}
	sound := open(t, nil)
	for _, suffix := range []string{"", "checksums.txt", "count.txt", "columns.txt", "primary.cidx", ".cmrk4", "data.bin", "at.bin"} {
		for name, damage := range map[string]func([]byte) []byte{
			"removed": func([]byte) []byte { return nil },
			"cut":     func(data []byte) []byte { return data[:len(data)/2] },
			"flipped": func(data []byte) []byte { return append([]byte{data[0] ^ 1}, data[1:]...) },
		} {
			db := open(t, func(files fstest.MapFS) {
				for path, file := range files {
					if !strings.Contains(path, ".proj/") || !strings.HasSuffix(path, suffix) || len(file.Data) == 0 {
						continue
					}
					if files[path] = (&fstest.MapFile{Data: damage(file.Data)}); files[path].Data == nil {
						delete(files, path)
					}
				}
			})
			for _, query := range queries {
				if got, want := db.Text(query), sound.Text(query+off); got != want {
					t.Errorf("%s %s: %s gives\n%s\nwant\n%s", suffix, name, query, got, want)
				}
			}
		}
	}
}

func TestRandomQueriesKeepTheirAnswers(t *testing.T) {
	db, r := open(t, nil), rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	condition := func() string {
		return pick("1", "site = 1", "kind != 'buy'", "toDate(at) >= '2026-01-04'", "user < 20", "user IN (3, 77)", "id >= 600", "id < 600",
			"page LIKE '/10%'", "amount > 3", "user % 2 = 0", "intDiv(6, site + 1) > 2", "arrayExists(x -> x = site, [0, 2])")
	}
	key := func() string {
		return pick("site", "kind", "toDate(at)", "user % 2", "amount", "-site", "toHour(at)", "'x'")
	}
	call := func() string {
		return pick("count()", "sum(amount)", "avg(amount)", "min(page)", "uniq(user)", "sum(user)", "max(kind)", "uniqExact(site)")
	}
	for range 300 {
		where := condition() + pick(" AND ", " AND ", " OR ") + condition()
		query := fmt.Sprintf("SELECT %s AS k, %s AS l, %s, %s FROM visits WHERE %s GROUP BY k, l %s ORDER BY ALL",
			key(), key(), call(), call(), where, pick("", "", "WITH CUBE"))
		if r.IntN(3) == 0 {
			query = fmt.Sprintf("SELECT id, %s FROM visits WHERE %s ORDER BY id %s", key(), where, pick("", "DESC LIMIT 5"))
		}
		if got, want := db.Text(query), db.Text(query+off); got != want {
			t.Fatalf("%s gives\n%s\nwant\n%s", query, got, want)
		}
	}
}

// With its projections on, ClickHouse gives old values or a deleted row, loses rows, or fails in these.
func TestStaleProjectionsChangeNoAnswer(t *testing.T) {
	db := open(t, nil)
	for query, want := range map[string]string{
		"SELECT sum(m) FROM recomputed":                                    "55",
		"SELECT id FROM deleted WHERE a IN (7, 100) ORDER BY id":           "124",
		"SELECT id FROM redefined WHERE a IN (7, 100) ORDER BY id":         "1\n124",
		"SELECT id FROM reattached WHERE a IN (7, 100) ORDER BY id":        "1\n124",
		"SELECT id FROM redefined WHERE a % 16 = 3 AND a < 40 ORDER BY id": "5\n37\n149",
		"SELECT id FROM reattached WHERE bitXor(a, 85) = 3":                "122",
	} {
		if got := db.Text(query); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
}
