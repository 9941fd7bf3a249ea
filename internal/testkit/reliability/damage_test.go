package reliability

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/faultfs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

var (
	damages    = flag.Int("damages", 100, "the number of seeded damages of each table")
	everyFault = flag.Bool("every-fault", false, "fail every operation of the file system, not a sample")
)

// probes between them need every file of a part. Their answers were worked out from the fixture's script.
var probes = []struct{ query, want string }{
	{`SELECT count(), countIf(day = toDate('2024-01-30') + intDiv(id, 50) AND name = concat('name', toString(id))
		AND tag = toString(intDiv(id, 40)) AND rare = if(id % 50 = 7, id, 0) AND ifNull(maybe, -1) = if(id % 3 = 0, -1, id)
		AND list = range(id % 4) AND pairs = map('k', id % 5) AND step = id * 10), sum(id) FROM TABLE`, "200 200 19900"},
	{"SELECT count() FROM TABLE", "200"},
	{"SELECT sum(id) FROM TABLE WHERE id BETWEEN 60 AND 140 AND day >= '2024-01-31'", "8100"},
	{"SELECT id FROM TABLE WHERE step = 1230 OR step = 70 ORDER BY id", "7\n123"},
	{"SELECT id FROM TABLE WHERE name IN ('name5', 'name150') ORDER BY id DESC LIMIT 5", "150\n5"},
	{"SELECT count(), sum(length(list)) FROM TABLE FINAL WHERE tag = '2'", "40 60"},
	{"SELECT min(id), max(id), toString(max(day)) FROM TABLE", "0 199 2024-02-02"},
}

var tables = []string{"wide", "compact"}

// partFiles returns the files in a table's parts.
func partFiles(t *testing.T, files fstest.MapFS, table string) (names []string) {
	uuid, err := ask(t.Context(), open(t, mergetree.Config{FS: files}), "SELECT toString(uuid) FROM system.tables WHERE name = ?", table)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(path.Dir(path.Dir(name))) == uuid {
			names = append(names, name)
		}
	}
	return names
}

// damage returns files with one of them flipped, cut or missing.
func damage(files fstest.MapFS, name string, random *rand.Rand) (fstest.MapFS, string) {
	files = maps.Clone(files)
	data, kind := slices.Clone(files[name].Data), random.IntN(10)
	if kind == 0 || len(data) == 0 {
		delete(files, name)
		return files, "missing"
	}
	at := random.IntN(len(data))
	if kind <= 2 {
		files[name] = &fstest.MapFile{Data: data[:at]}
		return files, fmt.Sprintf("cut at %d", at)
	}
	bit := random.IntN(8)
	data[at] ^= 1 << bit
	files[name] = &fstest.MapFile{Data: data}
	return files, fmt.Sprintf("bit %d of byte %d flipped", bit, at)
}

// probe runs the probes, and returns their errors. A wrong answer fails the test.
func probe(t *testing.T, files fs.FS, table, circumstance string) (failures []error) {
	db := open(t, mergetree.Config{FS: files})
	defer db.Close()
	for _, p := range probes {
		got, err := ask(t.Context(), db, strings.Replace(p.query, "TABLE", table, 1))
		if err != nil {
			failures = append(failures, err)
		} else if got != p.want {
			t.Errorf("%s: %s: got %q, want %q", circumstance, p.query, got, p.want)
		}
	}
	return failures
}

func TestDamageGivesTheRightAnswerOrNamesTheFile(t *testing.T) {
	files := fixture.FS(t, partsFixture).(fstest.MapFS)
	for _, table := range tables {
		if failures := probe(t, files, table, "undamaged"); failures != nil {
			t.Fatal(failures)
		}
		names, noticed := partFiles(t, files, table), 0
		for seed := range *damages {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			name := names[random.IntN(len(names))]
			damaged, how := damage(files, name, random)
			how = fmt.Sprintf("seed %d, %s/%s, %s", seed, table, path.Base(name), how)
			failures := probe(t, damaged, table, how)
			noticed += min(len(failures), 1)
			for _, err := range failures {
				place := fmt.Sprintf("table default.%s, part %s", table, path.Base(path.Dir(name)))
				if text := err.Error(); !errors.Is(err, mergetree.ErrCorrupt) || !strings.Contains(text, place) || !strings.Contains(text, path.Base(name)) {
					t.Errorf("%s: %.400v", how, err)
					break
				}
			}
		}
		t.Logf("%s: %d of %d damages were met", table, noticed, *damages)
		if noticed < *damages/2 {
			t.Error("the probes miss most files")
		}
	}
}

func TestAnyReadMayFailOrFallShort(t *testing.T) {
	files, stride := fixture.FS(t, partsFixture), 23
	if *everyFault {
		stride = 1
	}
	for _, table := range tables {
		sound := faultfs.New(files, faultfs.None, 0)
		probe(t, sound, table, "without a fault")
		t.Logf("%s: %d operations", table, sound.Operations())
		for at := 0; at < sound.Operations(); at += stride {
			for fault, want := range map[faultfs.Fault]error{faultfs.Fail: faultfs.ErrInjected, faultfs.Shorten: mergetree.ErrCorrupt} {
				faulty, how := faultfs.New(files, fault, at), fmt.Sprintf("%s, fault %d at operation %d", table, fault, at)
				failures := probe(t, faulty, table, how)
				if len(failures) > 1 || len(failures) == 1 && !errors.Is(failures[0], want) {
					t.Errorf("%s: want at most one %q, got %.300v", how, want, failures)
				}
				if faulty.OpenFiles() != 0 {
					t.Errorf("%s: %d files are open after Close", how, faulty.OpenFiles())
				}
			}
		}
	}
}
