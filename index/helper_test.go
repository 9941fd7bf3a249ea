package index_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

const noIndexes = " SETTINGS use_partition_pruning = 0, use_primary_key = 0, use_skip_indexes = 0"

// A db is a session on a directory that a test may change.
type db struct {
	testing.TB
	dir     string
	session *session.Session
}

func open(t testing.TB, name string, writer *calendar.Zone) db {
	t.Helper()
	dir := fixture.Dir(t, "testdata/"+name+".zip")
	options := session.Options{Settings: settings.Defaults(), Catalog: catalog.Config{Path: dir}}
	options.Settings.WriterZone, options.Settings.ConditionCache = writer, false
	source, err := session.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(source.Close)
	return db{t, dir, source.NewSession(t.Context())}
}

func (d db) try(sql string) (string, stats.Stats, error) {
	parsed, err := d.session.Parse(sql)
	if err != nil {
		return "", stats.Stats{}, err
	}
	var out bytes.Buffer
	figures, err := d.session.Show(d.Context(), session.Statement{Parsed: parsed}, func(h session.Header) (session.Writer, error) {
		return format.New("TSVRaw", &out, h.Names, h.Types, h.Options)
	})
	return strings.TrimSpace(out.String()), figures, err
}

// run returns a statement's rows and the granules that the indexes left, or -1 if none was used.
func (d db) run(sql string) (rows string, granules int) {
	d.Helper()
	rows, figures, err := d.try(sql)
	if err != nil {
		d.Fatalf("%s: %v", sql, err)
	}
	if len(figures.Indexes) == 0 {
		return rows, -1
	}
	return rows, figures.Indexes[len(figures.Indexes)-1].GranulesAfter
}

func (d db) expect(sql, rows string, granules int) {
	d.Helper()
	if gotRows, gotGranules := d.run(sql); gotRows != rows || gotGranules != granules {
		d.Errorf("%s = %q from %d granules, want %q from %d", sql, gotRows, gotGranules, rows, granules)
	}
}
