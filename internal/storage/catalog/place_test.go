package catalog

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

func text(s string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(s)} }

func zipped(files fstest.MapFS) *fstest.MapFile {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, file := range files {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name})).Write(file.Data))
	}
	check(w.Close())
	return &fstest.MapFile{Data: out.Bytes()}
}

func TestPlaces(t *testing.T) {
	type files = fstest.MapFS
	const oldParts = "20180420_20180422_1_1_1:2"
	onCold := func(f files) {
		edit(f, eventsSQL, "SETTINGS ", "SETTINGS storage_policy = 'tiered', ")
		move(f, eventsDir+"/202401_1_2_1", "cold/"+eventsDir+"/202401_1_2_1")
	}
	for _, c := range []struct {
		name        string
		change      func(files)
		config      Config
		table, want string
	}{
		{"data directory", nil, Config{}, "events", eventsParts},
		{"old syntax", nil, Config{}, "old-db/t.é", oldParts},
		{"junk and unfinished writes", func(f files) {
			for _, name := range []string{
				".DS_Store", "metadata/._default.sql", defaultDir + "/._events.sql", "lost+found/x", eventsDir + "/._202401_9_9_0",
				eventsDir + "/tmp_merge_202401_1_9_2/x", eventsDir + "/delete_tmp_202401_8_8_0/x", eventsDir + "/202401_1_1_0/x",
			} {
				f[name] = text("\x00\x05")
			}
		}, Config{}, "events", eventsParts},
		{"edited by hand", func(f files) {
			edit(f, eventsSQL, "\n", "\r\n")
			edit(f, eventsSQL, "ATTACH TABLE", "\uFEFF-- mine\r\ncreate /* too */ table")
			edit(f, "metadata/default.sql", "UUID", "uuid")
		}, Config{}, "events", eventsParts},

		{"only a dangling link", func(f files) {
			move(f, "metadata/default.sql", "")
			f["metadata/default"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("/var/lib/clickhouse/" + defaultDir + "/")}
		}, Config{}, "events", eventsParts},
		{"link turned into text", func(f files) {
			move(f, "metadata/default.sql", "")
			f["metadata/default"] = text("../" + defaultDir)
		}, Config{}, "events", eventsParts},
		{"link lost", func(f files) { move(f, "metadata/default.sql", "") }, Config{}, "events", eventsParts},
		{"metadata folder lost", func(f files) { move(f, "metadata", "") }, Config{}, "events", eventsParts},
		{"link lost and ambiguous", func(f files) {
			move(f, "metadata/default.sql", "")
			f["store/abc/abc/t.sql"] = text("")
		}, Config{}, "events", "error: could be its target"},
		{"links followed, no store", func(f files) {
			move(f, defaultDir, "metadata/default")
			move(f, eventsDir, "data/default/events")
		}, Config{}, "events", eventsParts},
		{"store lost", func(f files) { move(f, "store", "") }, Config{}, "default/events", "error: " + defaultDir + ", which is missing"},
		{"table directory lost", func(f files) { move(f, eventsDir, "") }, Config{}, "events", "error: " + eventsDir + " is missing"},
		{"UUID that leads out", func(f files) {
			edit(f, eventsSQL, "eeeeeeee-0000-4000-8000-000000000001", "../../../etc")
		}, Config{}, "events", "error: UUID"},

		{"too high", func(f files) { move(f, "", "lib/data/"); f["lib/other/x"] = text("") }, Config{Path: "lib"}, "events", eventsParts},
		{"too high and ambiguous", func(f files) {
			move(f, "", "a/")
			f["b/metadata/x.sql"] = text("")
		}, Config{}, "events", "error: open one of them: a, b"},
		{"too low: store", nil, Config{Path: "store/"}, "events", eventsParts},
		{"too low: a database", nil, Config{Path: "data/old%2Ddb"}, "t.é", oldParts},
		{"archive with top folders", func(f files) {
			move(f, "", "var/lib/clickhouse/")
			f["__MACOSX/var/._lib"] = text("")
			f["copy"] = zipped(f)
		}, Config{Path: "copy"}, "events", eventsParts},

		{"table directory in place", nil, Config{Path: eventsDir}, "events", eventsParts},
		{"table directory", func(f files) { move(f, eventsDir, "copy") }, Config{Path: "copy", Table: "t"}, "t", eventsParts},
		{"table directory, unnamed", func(f files) { move(f, eventsDir, "copy") }, Config{Path: "copy"}, "t", `error: one table, "copy"`},
		{"table directory called data", func(f files) {
			move(f, eventsDir, "app/data")
			f["app/metadata/notes.txt"] = text("")
		}, Config{Path: "app/data", Table: "t"}, "t", eventsParts},
		{"table directories", func(f files) { move(f, "data/old%2Ddb", "copy") }, Config{Path: "copy"}, "t.é", oldParts},
		{"detached table", nil, Config{Path: "data/old%2Ddb/away"}, "away", "error: neither metadata nor parts"},
		{"detached part", nil, Config{Path: eventsDir + "/detached/202403_4_4_0", Table: "t"}, "t", "202403_4_4_0:1"},
		{"renamed part", func(f files) { move(f, eventsDir+"/202402_3_3_0", "p") }, Config{Path: "p"}, "p", "p:1"},
		{"FREEZE", nil, Config{Path: "shadow/frozen", Table: "t"}, "t", eventsParts},
		{"all of shadow", nil, Config{Path: "shadow", Table: "t"}, "t", eventsParts},

		{"disks", onCold, Config{Disks: []string{"cold"}}, "events", eventsParts},
		{"disks not named", onCold, Config{}, "events", "error: not supported: it has storage_policy = 'tiered'"},
		{"wrong disk", onCold, Config{Disks: []string{"data"}}, "events", "error: no path given with the DSN key disk"},
		{"missing disk", onCold, Config{Disks: []string{"hot"}}, "events", "error: disk: "},
		{"disks not named, table directory", onCold, Config{Path: eventsDir}, "events", "error: storage_policy"},

		{"missing", nil, Config{Path: "nowhere"}, "t", "error: nowhere: file does not exist"},
		{"empty", func(f files) { f["new/.DS_Store"] = text("") }, Config{Path: "new"}, "t", "error: new is empty"},
		{"other folder", func(f files) { f["docs/data/a.txt"] = text("") }, Config{Path: "docs"}, "t", "error: docs is no ClickHouse data directory"},
		{"other file", nil, Config{Path: "metadata/default.sql"}, "t", "error: no zip or tar archive"},
		{"above the FS", nil, Config{Path: "../x"}, "t", "error: not valid in an fs.FS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := load("server")
			if c.change != nil {
				c.change(f)
			}
			c.config.FS = f
			expect(t, outcome(c.config, c.table), c.want)
		})
	}
}

func TestNativePaths(t *testing.T) {
	expect(t, outcome(Config{}, "t"), "error: the path is empty")
	const name = "my dätä %41#1"
	parent := t.TempDir()
	check(os.Rename(fixture.Dir(t, "testdata/server.zip"), filepath.Join(parent, name)))
	expect(t, outcome(Config{Path: "testdata/server.zip"}, "events"), eventsParts)
	t.Chdir(parent)
	c := open(t, Config{Path: name + "/"})
	t.Chdir(name)
	expect(t, must(partsOf(c, "events")), eventsParts)
}

func TestBackups(t *testing.T) {
	const all = "all_1_1_0:1 all_2_2_0:1 all_3_3_0:1"
	files := load("backups")
	backup := func(path, table string) string { return outcome(Config{FS: files, Path: "backups/" + path}, table) }
	expect(t, backup("monday", "t"), "all_1_1_0:1")
	expect(t, backup("monday/.backup", "empty"), "")
	expect(t, backup("tuesday.tar.gz", "t"), "all_1_1_0:1 all_2_2_0:1")
	expect(t, backup("wednesday", "t"), all)
	expect(t, backup("wednesday", "keys"), all)
	expect(t, backup("monday/data/default/t", "t"), "all_1_1_0:1")
	expect(t, backup("whole.tar", "t"), all)
	expect(t, backup("whole.tar.zst", "t"), all)

	move(files, "backups/monday", "backups/renamed")
	expect(t, backup("wednesday", "t"), all)

	move(files, "backups/renamed", "elsewhere/first")
	files["backups/monday"] = files["backups/whole.tar"]
	expect(t, backup("wednesday", "t"), "error: its base File('monday') with UUID")
	expect(t, outcome(Config{FS: files, Path: "backups/wednesday", BaseBackup: "elsewhere/first"}, "t"), all)

	move(files, "elsewhere/first/.backup", "")
	expect(t, outcome(Config{FS: files, Path: "elsewhere/first"}, "t"), "error: go:embed")
}

func TestColumnsWithoutMetadata(t *testing.T) {
	files := load("history")
	move(files, "metadata", "")
	c := open(t, Config{FS: files})
	for name, want := range map[string][]string{
		"renamed": {"k", "b"},
		"patched": {"k", "v", "w"},
		"altered": {"k", "cleared", "widened", "e", "dropped", "n.m", "added"},
	} {
		if got := must(c.Table(t.Context(), "", name)).ColumnNames(); !slices.Equal(got, want) {
			t.Errorf("%s has columns %q, want %q", name, got, want)
		}
	}
	move(files, "data/h/renamed/all_3_3_0", "")
	expect(t, must(storedNames(c, "renamed", "b")), "a")
}
