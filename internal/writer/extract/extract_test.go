package extract_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/internal/writer/extract"
)

const source = "testdata/source.zip"

func open(t *testing.T, dsn string) *sqltest.DB {
	t.Helper()
	return sqltest.On(t, extracttest.Open(t, dsn))
}

// extracted opens a new extract, whose checksums must hold.
func extracted(t *testing.T, dsn string, request extract.Request) (*sqltest.DB, *extract.Report) {
	t.Helper()
	dir, report := extracttest.Make(t, dsn, request)
	db := open(t, dir)
	for _, table := range extracttest.Tables(db.Text, "MergeTree") {
		if result := db.Text("CHECK TABLE " + table); strings.Contains(result, "\t0\t") {
			t.Errorf("%s: %s", table, result)
		}
	}
	return db, report
}

func contents(db *sqltest.DB) map[string][]string {
	return extracttest.Contents(db.Text, "MergeTree|Log|Set|Join|View")
}

func expect(t *testing.T, db *sqltest.DB, answers map[string]string) {
	t.Helper()
	for query, want := range answers {
		if got := db.Text(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func expectNote(t *testing.T, report *extract.Report, words string) {
	t.Helper()
	if !slices.ContainsFunc(report.Notes, func(note string) bool { return strings.Contains(note, words) }) {
		t.Errorf("no %q in the notes %q", words, report.Notes)
	}
}

// expectNowhere finds only what is not compressed.
func expectNowhere(t *testing.T, dir string, texts ...string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestWholeServer(t *testing.T) {
	dir := fixture.Dir(t, source)
	original := open(t, dir)
	for name, request := range extracttest.Requests {
		t.Run(name, func(t *testing.T) {
			db, report := extracted(t, dir, request)
			extracttest.Compare(t, contents(db), contents(original))
			expect(t, db, map[string]string{
				"SELECT countIf(name = 'second'), count() FROM shop.users FINAL":            "50\t100",
				"SELECT count(), sum(n), sum(new) FROM `odd db.x`.`changed/t`":              "17\t7\t187",
				"SELECT with_tax(4), joinGet(rates, 'rate', 3::UInt32), 9 IN allowed":       "5\t6\t1",
				"SELECT count() FROM system.mutations":                                      "0",
				"SELECT count() FROM system.tables WHERE create_table_query LIKE '% TTL %'": "0",
			})
			expectNote(t, report, "shop.orders has no TTL")
			expectNote(t, report, "before this mutation ends: DELETE WHERE id = 9")
			want := extract.Written{Name: "shop.orders", Rows: 100, Copied: 2}
			if name == "anew" {
				want.Copied, want.Rewritten = 0, 2
				expectNote(t, report, "without PROJECTION per_user")
			}
			if !slices.Contains(report.Tables, want) {
				t.Errorf("no %v in %v", want, report.Tables)
			}
		})
	}
}

func TestChosenTables(t *testing.T) {
	dir := fixture.Dir(t, source)
	const tables = "SELECT arraySort(groupArray(name)) FROM system.tables WHERE lower(database) NOT IN ('system', 'information_schema') AND name NOT LIKE '.inner%'"
	for names, want := range map[string]string{
		"journal":                      "['journal']",
		"odd db.x":                     "['changed/t']",
		"odd db.x.changed/t,shop.wide": "['changed/t','wide']",
		"shop.daily":                   "['daily','names']",
		"shop.orders,shop.users":       "['names','orders','users']",
	} {
		db, report := extracted(t, dir, extract.Request{Names: strings.Split(names, ",")})
		expect(t, db, map[string]string{tables: want})
		if names == "shop.daily" {
			expectNote(t, report, "needs shop.orders, which is left out")
		}
	}
}

func TestChosenPartitions(t *testing.T) {
	db, _ := extracted(t, fixture.Dir(t, source), extract.Request{Partitions: []string{"202502", "2025-01-01"}})
	expect(t, db, map[string]string{
		"SELECT count(), min(day) FROM shop.types":         "18\t2025-02-01",
		"SELECT count(), toDate(max(at)) FROM shop.orders": "31\t2025-01-31",
		"SELECT count() FROM shop.users":                   "0",
		"SELECT count() FROM journal":                      "0",
	})
}

func TestChosenRows(t *testing.T) {
	dir, report := extracttest.Make(t, fixture.Dir(t, source), extract.Request{
		Names: []string{"default", "odd db.x", "shop.orders", "shop.users"},
		Where: []string{"id < 8", "orders: note = 'public'", "shop.users: version = 1 AND id IN (SELECT user_id FROM shop.orders WHERE id > 52)"},
	})
	expect(t, open(t, dir), map[string]string{
		"SELECT groupArray(id) FROM shop.orders":                                  "[1,3,5,7]",
		"SELECT sum(c) FROM (SELECT count() c FROM shop.orders GROUP BY user_id)": "4",
		"SELECT groupArray(id), any(name) FROM shop.users":                        "[3,4,5,6,7]\tfirst",
		"SELECT groupArray(n) FROM `odd db.x`.`changed/t`":                        "[0,0,7,0,0]",
		"SELECT count(), max(line) FROM journal":                                  "8\t7",
		"SELECT count(), max(line) FROM stripes":                                  "8\t7",
		"SELECT count(), max(rate) FROM rates":                                    "8\t14",
		"SELECT count() FROM numbers(20) WHERE number IN allowed":                 "8",
	})
	expectNote(t, report, "the rows of shop.users were chosen by more than their key")
	expectNowhere(t, dir, "zz private", "zz dropped")
}

func TestSampleTakesTheSameKeysOfEachTable(t *testing.T) {
	dir := fixture.Dir(t, source)
	db, _ := extracted(t, dir, extract.Request{Sample: 0.3, SampleBy: []string{"orders: user_id", "journal: toNullable(toUInt64(id))"}})
	keys := db.Text("SELECT arraySort(groupUniqArray(id)) FROM shop.users")
	if n := strings.Count(keys, ",") + 1; n < 15 || n > 45 {
		t.Errorf("30%% of 100 keys are %s", keys)
	}
	original := open(t, dir)
	for _, query := range []string{
		"SELECT count(), sum(version) FROM shop.users WHERE %s(id)",
		"SELECT sum(id) FROM shop.orders WHERE %s(user_id)",
		"SELECT sum(id) FROM journal WHERE %s(id)",
	} {
		want := original.Text("WITH x -> has(" + keys + ", x) AS chosen " + fmt.Sprintf(query, "chosen"))
		expect(t, db, map[string]string{fmt.Sprintf(query, "isNotNull"): want})
	}
}

func TestMistakesLeaveNothing(t *testing.T) {
	dir := fixture.Dir(t, source)
	users := []string{"shop.users"}
	for want, request := range map[string]extract.Request{
		"shop.users":                       {Names: []string{"shop.user"}},
		"system.parts lists them":          {Partitions: []string{"202513"}},
		"begins with its name and a colon": {Where: []string{"version = 1"}},
		"none of the chosen tables":        {Names: users, Where: []string{"orders: id = 1"}},
		"--where":                          {Where: []string{"1; DROP TABLE journal"}},
		"--sample-by":                      {Sample: 0.5, SampleBy: []string{"("}},
		"would replace the column":         {Names: users, Where: []string{"(0 AS version) = 0"}},
		"repeats or reorders":              {Names: users, Where: []string{"arrayJoin([1, 2]) > 0"}},
		"ivision by zero":                  {Names: users, Where: []string{"intDiv(1, version - 2)"}},
	} {
		parent := t.TempDir()
		request.Target = filepath.Join(parent, "x")
		_, err := extract.Run(t.Context(), extracttest.Open(t, dir), request)
		if left := entries(t, parent); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and the files %q, want %q", err, left, want)
		}
	}
}
