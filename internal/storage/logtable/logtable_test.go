package logtable_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

func TestBackups(t *testing.T) {
	db := sqltest.OpenFS(t, os.DirFS(filepath.Join(fixture.Dir(t, "testdata/logs.zip"), "backups/all")))
	for table, want := range map[string]string{"tiny": "15", "log": "15", "stripes": "15", "in_memory": "3"} {
		if got := db.Text("SELECT sum(k) FROM " + table); got != want {
			t.Errorf("%s: got %s, want %s", table, got, want)
		}
	}
	if _, _, err := db.Run("SELECT (1, '1') IN allowed", "TSV"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("a Set, which a backup leaves out: %v", err)
	}
}

func TestSet(t *testing.T) {
	db := sqltest.Open(t, "testdata/logs.zip")
	if got := db.Text("SELECT groupArray(k) FROM log WHERE (toUInt8(k), s) IN allowed"); got != "[1,4]" {
		t.Errorf("got %s", got)
	}
}

func TestMemoryHasNoFiles(t *testing.T) {
	_, _, err := sqltest.Open(t, "testdata/logs.zip").Run("SELECT * FROM in_memory", "TSV")
	if !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), "memory") {
		t.Error(err)
	}
}

// changed opens the fixture after changing every file of that name.
func changed(t *testing.T, name string, change func([]byte) []byte) *sqltest.DB {
	dir := fixture.Dir(t, "testdata/logs.zip")
	paths, _ := filepath.Glob(filepath.Join(dir, "store/*/*", name))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, change(data), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return sqltest.OpenFS(t, os.DirFS(dir))
}

var fileOf = map[string]string{"tiny": "s.bin", "log": "s.bin", "stripes": "data.bin"}

func TestAnUnfinishedInsertIsLeftOut(t *testing.T) {
	for table, file := range fileOf {
		db := changed(t, file, func(data []byte) []byte { return append(data, data...) })
		if got := db.Text("SELECT count(), max(s) FROM " + table); got != "6\t5" {
			t.Errorf("%s: got %q", table, got)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied": func([]byte) []byte { return nil },
		"cut":     func(data []byte) []byte { return data[:len(data)-1] },
		"flipped": func(data []byte) []byte { data[len(data)-1] ^= 1; return data },
	} {
		for table, file := range fileOf {
			if _, _, err := changed(t, file, damage).Run("SELECT max(s) FROM "+table, "TSV"); !errors.Is(err, errs.ErrCorrupt) {
				t.Errorf("%s, %s: %v", table, name, err)
			}
		}
	}
}
