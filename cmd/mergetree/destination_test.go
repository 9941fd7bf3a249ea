package main

import (
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

// inScratch moves to an empty directory, and returns the path of the sample shop.
func inScratch(t *testing.T) string {
	dsn, err := filepath.Abs(shop)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	return dsn
}

// files returns the working directory's files, decompressed, as name=content.
func files(t *testing.T) string {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, entry := range entries {
		data, err := os.ReadFile(entry.Name())
		var r io.Reader = strings.NewReader(string(data))
		switch {
		case strings.HasPrefix(string(data), "\x1f\x8b"):
			r, err = gzip.NewReader(r)
			all = append(all, "gzip")
		case strings.HasPrefix(string(data), "\x28\xb5"):
			r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
			all = append(all, "zstd")
		}
		if err == nil {
			data, err = io.ReadAll(r)
		}
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, entry.Name()+"="+string(data))
	}
	return strings.Join(all, " ")
}

func TestOutputFiles(t *testing.T) {
	const failsLate = "SELECT throwIf(number = 900000) FROM numbers(1000000)"
	for _, c := range []struct {
		old, sql, flags string // old is the content of a.csv, if there is one
		files, out, err string
	}{
		{sql: "SET max_threads = 1; SELECT 1, 'x'; SELECT 2", flags: "--output a.CSV", files: "a.CSV=1,\"x\"\n2\n"},
		{sql: "SELECT 1 AS x", flags: "--output a.jsonl.gz", files: "gzip a.jsonl.gz={\"x\":1}\n"},
		{sql: "SELECT 1, 2", flags: "--output a.zst", files: "zstd a.zst=1\t2\n"},
		{sql: "SELECT 1, 2", flags: "--output a.csv --format Values", files: "a.csv=(1,2)"},
		{sql: "SELECT 1 WHERE 0", flags: "--output a", files: "a="},
		{sql: "SELECT 1", flags: "--output a.xlsx", err: "extension .xlsx"},
		{sql: "SELECT 1", flags: "--output a.csv.xz --format CSV", err: "compression xz"},
		{sql: "SELECT 1", flags: "--output no/a.csv", err: "cannot write no/a.csv"},
		{sql: "SELECT 1", flags: "--output .", err: "not a file"},
		{sql: "SET max_threads = 1", flags: "--output a.csv", err: "no statement gave"},
		{sql: failsLate, flags: "--output a.csv", err: "throwIf"},
		{sql: "SELECT 1; SELECT 2", flags: "--output a.parquet", err: "cannot share"},
		{sql: "SELECT 1, 1", flags: "--output a.parquet", err: "two columns are called 1"},
		{sql: "SELECT 1::Dynamic AS d", flags: "--output a.parquet", err: "column d: not supported: Parquet has no type for Dynamic"},
		{old: "0\n", sql: "SELECT 1", flags: "--output a.csv", files: "a.csv=0\n", err: "--overwrite"},
		{old: "0\n", sql: "SELECT 1", flags: "--output a.csv --overwrite", files: "a.csv=1\n"},
		{old: "0\n", sql: failsLate, flags: "--output a.csv --overwrite", files: "a.csv=0\n", err: "throwIf"},

		{sql: "SELECT 1, 2 INTO OUTFILE 'a.csv'; SELECT 3", files: "a.csv=1,2\n", out: "3\n"},
		{sql: "SELECT 1, 2 INTO OUTFILE 'a.csv' AND STDOUT FORMAT CSV SETTINGS format_csv_delimiter = ';'", files: "a.csv=1;2\n", out: "1;2\n"},
		{sql: "SELECT 1 INTO OUTFILE 'a' COMPRESSION 'zstd' LEVEL 5; SELECT 2 INTO OUTFILE 'a' APPEND COMPRESSION 'zstd'", files: "zstd a=1\n2\n"},
		{sql: "EXISTS users INTO OUTFILE 'a.gz' COMPRESSION 'none'", files: "a.gz=1\n"},
		{sql: "SELECT 1 INTO OUTFILE 'a.gz' COMPRESSION 'gzip' LEVEL 10", err: "from 1 to 9"},
		{sql: "SELECT 1 INTO OUTFILE ''", err: "not the name of a file"},
		{old: "0\n", sql: "SELECT 1 INTO OUTFILE 'a.csv'", flags: "--overwrite", files: "a.csv=0\n", err: "TRUNCATE"},
		{old: "0\n", sql: "SELECT 1 INTO OUTFILE 'a.csv' TRUNCATE", files: "a.csv=1\n"},
		{old: "0\n", sql: "SELECT 1 INTO OUTFILE 'a.csv' APPEND", files: "a.csv=0\n1\n"},
		{old: "0\n", sql: failsLate + " INTO OUTFILE 'a.csv' APPEND", files: "a.csv=0\n", err: "throwIf"},
		{old: "0\n", sql: "SELECT 1 INTO OUTFILE 'a.csv' APPEND FORMAT Parquet", files: "a.csv=0\n", err: "cannot share"},
	} {
		t.Run("", func(t *testing.T) {
			dsn := inScratch(t)
			if c.old != "" {
				if err := os.WriteFile("a.csv", []byte(c.old), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			r := try(t, append([]string{"query", dsn, c.sql}, strings.Fields(c.flags)...)...)
			if got := files(t); got != c.files || r.out.String() != c.out || !strings.Contains(r.err.String(), c.err) || (r.status == 0) != (c.err == "") {
				t.Errorf("%s %s: status %d, files %q, output %q, error %q", c.sql, c.flags, r.status, got, &r.out, &r.err)
			}
		})
	}
}

func TestNothingIsWrittenInTheData(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fixture.FS(t, shop)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	paths := []string{filepath.Join(dir, "a.csv"), filepath.Join(dir, "metadata", "default.sql")}
	if os.Symlink(filepath.Join(dir, "metadata"), "link") == nil && os.Symlink(paths[1], "file.csv") == nil {
		paths = append(paths, "link/a.csv", "link/../a.csv", "file.csv")
	}
	for _, path := range paths {
		if r := try(t, "query", dir, "SELECT 1", "--overwrite", "--output", path); !strings.Contains(r.err.String(), "only read") {
			t.Errorf("%s: status %d, error %q", path, r.status, &r.err)
		}
	}
}

// A cancellingWriter interrupts a run once it has output.
type cancellingWriter context.CancelFunc

func (cancel cancellingWriter) Write(data []byte) (int, error) {
	cancel()
	return len(data), nil
}

func TestInterruptedRunLeavesNoFile(t *testing.T) {
	dsn := inScratch(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var complaint strings.Builder
	a := &app{Console: terminal.New(cancellingWriter(cancel), &complaint)}
	status := a.run(ctx, []string{"query", dsn, "SELECT number FROM system.numbers INTO OUTFILE 'a.csv' AND STDOUT"})
	if got := files(t); status != statusError || got != "" || !strings.Contains(complaint.String(), "a.csv was not written") {
		t.Errorf("status %d, files %q, error %q", status, got, &complaint)
	}
}

func TestBinaryIsRefusedOnATerminal(t *testing.T) {
	dsn := inScratch(t)
	for _, sql := range []string{"SELECT 1 FORMAT Native", "SELECT 1 FORMAT RowBinaryWithNames", "SELECT 1 INTO OUTFILE 'a.parquet' AND STDOUT"} {
		r := newTrial("")
		r.Out.Width = func() int { return 80 }
		if r.run(t.Context(), []string{"query", dsn, sql}); r.out.Len() > 0 || files(t) != "" || !strings.Contains(r.err.String(), "is binary") {
			t.Errorf("%s: output %q, error %q", sql, &r.out, &r.err)
		}
	}
}

func TestTheDriverRefusesWhatOnlyTheCommandDoes(t *testing.T) {
	db, err := sql.Open("mergetree", inScratch(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, query := range []string{"SELECT 1 INTO OUTFILE 'a.csv'", "SELECT 1 SETTINGS extremes = 1"} {
		if _, err := db.ExecContext(t.Context(), query); !errors.Is(err, mergetree.ErrUnsupported) || files(t) != "" {
			t.Errorf("%s: got %v", query, err)
		}
	}
}
