// Package sqltest runs SQL through the whole engine, for the tests of any package below it.
package sqltest

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
	"github.com/mergetree/mergetree/optimize"
)

// A DB is one session on a fixture.
type DB struct {
	t       testing.TB
	session *session.Session
}

// Open opens a fixture, or a directory without tables for "". It was written in UTC.
func Open(t testing.TB, path string) *DB {
	t.Helper()
	if path == "" {
		return OpenFS(t, fstest.MapFS{"metadata/default.sql": {Data: []byte("ATTACH DATABASE default ENGINE = Ordinary")}})
	}
	return OpenFS(t, fixture.FS(t, path))
}

// OpenFS is Open for a data directory of any origin.
func OpenFS(t testing.TB, files fs.FS) *DB {
	t.Helper()
	return OpenPlace(t, catalog.Config{FS: files, Path: "."})
}

// OpenPlace is Open for any place, such as one in a bucket.
func OpenPlace(t testing.TB, place catalog.Config) *DB {
	t.Helper()
	options := session.Options{Settings: settings.Defaults(), Catalog: place, TempDir: t.TempDir()}
	options.Settings.WriterZone = calendar.UTC
	source, err := session.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(source.Close)
	return On(t, source.NewSession(t.Context()))
}

// On returns a DB on a session that is open already.
func On(t testing.TB, s *session.Session) *DB { return &DB{t, s} }

// Run returns a statement's result in one of ClickHouse's formats. SET lasts.
func (db *DB) Run(sql, formatName string) ([]byte, stats.Stats, error) {
	parsed, err := db.session.Parse(sql)
	if err != nil {
		return nil, stats.Stats{}, err
	}
	var out bytes.Buffer
	figures, err := db.session.Show(db.t.Context(), session.Statement{Parsed: parsed}, func(h session.Header) (session.Writer, error) {
		return format.New(formatName, &out, h.Names, h.Types, h.Options)
	})
	return out.Bytes(), figures, err
}

// Text returns a statement's rows as raw TSV, without the last line end. An error fails the test.
func (db *DB) Text(sql string) string {
	db.t.Helper()
	out, _, err := db.Run(sql, "TSVRaw")
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Stats returns the figures of a statement. An error fails the test.
func (db *DB) Stats(sql string) stats.Stats {
	db.t.Helper()
	_, figures, err := db.Run(sql, "Null")
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return figures
}

// Check puts the queries of a file to db, and compares the answers.
func (db *DB) Check(file *golden.File) {
	db.t.Helper()
	file.Check(db.t, func(query string) ([]byte, error) {
		out, _, err := db.Run(query, "TSVWithNamesAndTypes")
		return out, err
	})
}

// Answers checks the .answers files that match a pattern, after running the setup statements.
func Answers(t *testing.T, pattern string, setup ...string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := golden.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			db := Open(t, file.Fixture)
			for _, statement := range setup {
				db.Text(statement)
			}
			db.Check(file)
		})
	}
}

// AnswersWithoutEachPass is Answers with each pass of the optimizer turned off in turn.
func AnswersWithoutEachPass(t *testing.T, pattern string) {
	t.Helper()
	for _, name := range optimize.Switches() {
		t.Run(name, func(t *testing.T) { Answers(t, pattern, "SET "+name+" = 0") })
	}
}
