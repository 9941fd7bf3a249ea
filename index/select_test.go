package index_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/golden"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// TestPruning holds the rows that we find with every index against those that ClickHouse found
// with none. granules.tsv has what is left to read for each query, or -1 if no index is asked.
func TestPruning(t *testing.T) {
	text, err := os.ReadFile("testdata/granules.tsv")
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string]string{}
	for line := range strings.Lines(string(text)) {
		granules, query, _ := strings.Cut(strings.TrimSpace(line), "\t")
		pinned[query] = granules
	}
	for _, name := range []string{"keys", "skipping", "words", "changes"} {
		file, err := golden.Read("testdata/" + name + ".answers")
		if err != nil {
			t.Fatal(err)
		}
		file.Cases = file.Cases[1:] // all but the SET
		db := sqltest.Open(t, file.Fixture)
		file.Check(t, func(query string) ([]byte, error) {
			out, figures, err := db.Run(query, "TSVWithNamesAndTypes")
			granules := -1
			for _, index := range figures.Indexes {
				granules = index.GranulesAfter
			}
			if _, key, _ := strings.Cut(query, " FROM "); strconv.Itoa(granules) != pinned[key] {
				t.Errorf("%s leaves %d granules, want %s", key, granules, pinned[key])
			}
			return out, err
		})
	}
}

func TestSearchesFollowTextIndexes(t *testing.T) {
	sqltest.Answers(t, "testdata/tokens.answers")
	d := open(t, "tokens", calendar.UTC)
	d.expect("SELECT sum(id) FROM tokens WHERE hasAllTokens(grams, 'irch W')", "1", 1)
	d.expect("SELECT sum(id) FROM tokens WHERE hasAllTokens(whole, ['old oak', 'birch'])", "3", 1)
	d.expect("SELECT sum(id) FROM tokens WHERE hasAnyTokens(words, 'fir')", "2", 1)
	if _, _, err := d.try("SELECT count() FROM tokens WHERE hasAllTokens(sparse, 'birch')"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("a tokenizer that we lack gives %v", err)
	}
}

func TestSettingsSwitchIndexesOff(t *testing.T) {
	keys := open(t, "keys", calendar.UTC)
	keys.expect("SELECT sum(id) FROM sorted WHERE site = 0 SETTINGS use_primary_key = 0", "5580", -1)
	keys.expect("SELECT sum(id) FROM remainders WHERE n = 3 SETTINGS use_partition_pruning = 0", "4", -1)
	open(t, "skipping", calendar.UTC).expect("SELECT sum(id) FROM skipping WHERE id = 7 SETTINGS use_skip_indexes = 0", "7", -1)
}

// A step is not evaluated where it is proved, so a count then reads only the granules at the edges.
func TestProofsSpareReading(t *testing.T) {
	keys, skipping := open(t, "keys", calendar.UTC), open(t, "skipping", calendar.UTC)
	for _, c := range []struct {
		db          db
		from, count string
		rowsRead    int64
	}{
		{keys, "sorted PREWHERE site BETWEEN -1 AND 2", "160", 16},
		{keys, "buckets PREWHERE site % 2 = 0", "160", 0},
		{skipping, "skipping PREWHERE id >= 100", "220", 24},
		{skipping, "skipping PREWHERE ratio > -100", "311", 320}, // any granule may hide a NaN
	} {
		count, figures, err := c.db.try("SELECT count() FROM " + c.from)
		if err != nil || count != c.count || figures.RowsRead != c.rowsRead {
			t.Errorf("%s = %s, %v from %d rows, want %s from %d", c.from, count, err, figures.RowsRead, c.count, c.rowsRead)
		}
	}
}

func TestDamagedIndexIsCorrupt(t *testing.T) {
	for _, c := range []struct{ fixture, files, from string }{
		{"keys", "primary.cidx", "sorted WHERE site = 0"},
		{"keys", "minmax_n.idx", "remainders WHERE n = 3"},
		{"keys", "partition.dat", "buckets WHERE site % 2 = 0"},
		{"skipping", "skp_idx*", "skipping WHERE hasToken(message, 'ok')"},
		{"words", "skp_idx*", "words WHERE hasToken(message, 'ok')"},
	} {
		d := open(t, c.fixture, calendar.UTC)
		paths, _ := filepath.Glob(filepath.Join(d.dir, "store/*/*/*", c.files))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err == nil && len(data) > 0 {
				data[len(data)-1] ^= 1
				err = os.WriteFile(path, data, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if _, _, err := d.try("SELECT sum(id) FROM " + c.from); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("with %s damaged, %s gives %v", c.files, c.from, err)
		}
	}
}

func BenchmarkKeyLookup(b *testing.B) {
	d := open(b, "keys", calendar.UTC)
	b.ReportAllocs()
	for b.Loop() {
		d.run("SELECT id FROM sorted WHERE site = 1 AND visitor = 17")
	}
}
