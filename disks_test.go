package mergetree_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
)

// The directories of the first two tables in testdata/objects.sql and encrypted.sql.
const (
	firstFolder  = "store/aaa/aaaaaaaa-0000-4000-8000-000000000001"
	secondFolder = "store/aaa/aaaaaaaa-0000-4000-8000-000000000002"
)

const sumOf = "SELECT sum(v) FROM "

// objectTables has the sums of the tables of testdata/objects.sql.
var objectTables = map[string]string{"default.tiered": "435", "default.wide": "36", "default.log": "6", "default.inline": "9", "default.own": "11", "away.t": "15"}

// stubKey matches the line of a stub that names an object, and the parts of the key.
var stubKey = regexp.MustCompile(`(?m)^(\d+\t)(/.*)/(\w{3}/\w{29})$`)

// objectOf returns the object that a stub of the disk stubbed names.
func (p place) objectOf(stub string) string {
	return "mnt/bucket/stubbed/" + stubKey.FindStringSubmatch(p.read("disks/stubbed/" + stub))[3]
}

func TestObjectDisks(t *testing.T) {
	p := loadPlace(t, "testdata/objects.zip")
	for table, sum := range objectTables {
		p.expect(".", sumOf+table, sum)
	}
	p.expect(".", "SELECT toString(groupArray(disk_name)) FROM (SELECT * FROM system.parts WHERE table = 'tiered' ORDER BY name)", "['default','cached','rewritable']")
	p.expect(".", "SELECT toString(groupArray((name, path, type))) FROM system.disks WHERE name IN ('cached', 'rewritable')",
		"[('cached','disks/stubbed/','ObjectStorage'),('rewritable','mnt/bucket/rewritable/','ObjectStorage')]")
	p.expect(".?disk.cached=&disk.rewritable=", sumOf+"default.tiered", "135")
	p.expect("disks/stubbed/shadow/before", sumOf+"wide", "45")

	native := t.TempDir()
	if err := os.CopyFS(native, p.files); err != nil {
		t.Fatal(err)
	}
	p.files = nil
	for table, sum := range objectTables {
		p.expect(native, sumOf+table, sum)
	}
}

func TestObjectsThatTheUserNames(t *testing.T) {
	p := loadPlace(t, "testdata/objects.zip")
	p.move("mnt/bucket", "copy")
	for table, hint := range map[string]string{
		"wide": "objects.stubbed=PATH", "log": "objects.stubbed=PATH", "tiered": "objects.rewritable=PATH",
		"inline": "objects=PATH", "own": "objects.default.own=PATH",
	} {
		p.expect(".", sumOf+"default."+table, "error: "+hint)
	}
	for _, keys := range []string{
		"objects.stubbed=copy/stubbed&objects.rewritable=copy/rewritable&objects=copy/inline&objects.default.own=copy/own",
		"objects=copy&objects=copy/rewritable&disk.default.own=copy/own", // the bucket, not the disks' prefixes
	} {
		for table, sum := range objectTables {
			p.expect(".?"+keys, sumOf+table, sum)
		}
	}
	p.expect(".?objects=copy/own", sumOf+"default.own", "error: objects.default.own=PATH")
	p.expect(".?objects.default.own=copy/plain", sumOf+"default.own", "error: its disk holds no table")
	p.expect(".?objects=copy&objects.rewritable=copy/own", sumOf+"default.tiered", "error: out of reach on disk rewritable")
	p.expect(".?objects=copy/inline", sumOf+"default.wide", "error: not supported: its files are stubs")
	p.expect(".?objects=nowhere", "SELECT 1", "error: objects: ")

	p.move("preprocessed_configs", "")
	p.expect(".", sumOf+"default.wide", "error: objects.stubbed=PATH")
	p.expect(".?objects=copy", sumOf+"default.wide", "36")
	p.expect(".?objects=copy&objects.rewritable=copy/rewritable", sumOf+"default.tiered", "435")

	p.move("disks/stubbed/"+secondFolder, "lone")
	p.expect("lone", sumOf+"lone", "error: DSN key objects")
	p.expect("lone?objects=copy", sumOf+"lone", "36")
	p.expect("lone/all_1_1_0?objects=copy&table=t", sumOf+"t", "45")
}

func TestStubsOfOlderVersions(t *testing.T) {
	for version, key := range map[string]string{"1": "data/$3", "2": "$3", "3": "$3", "4": "$3"} {
		p := loadPlace(t, "testdata/objects.zip")
		for name := range p.files {
			if strings.HasPrefix(name, "disks/") {
				p.write(name, version+stubKey.ReplaceAllString(p.read(name), "${1}"+key)[1:])
			}
		}
		p.expect(".", sumOf+"default.wide", "36")
		p.expect(".", sumOf+"default.log", "6")
	}
}

func TestLostObjectsAndStrayStubs(t *testing.T) {
	const part = secondFolder + "/all_1_1_0_2/"
	intact := loadPlace(t, "testdata/objects.zip")
	for _, file := range []string{"v.bin", "_row_exists.bin", "checksums.txt", "serialization.json"} {
		p := place{t, maps.Clone(intact.files)}
		p.move(p.objectOf(part+file), "")
		p.expect(".", sumOf+"default.wide", "error: is not in mnt/bucket/stubbed")
	}

	p := intact
	p.write(p.objectOf(part+"v.bin"), "short")
	p.expect(".", sumOf+"default.wide", "error: has 5 bytes, but its stub says")
	p.write("mnt/secret", "hunter2")
	p.write("disks/stubbed/"+part+"columns.txt", "3\n1\t7\n7\t../../secret\n0\n0\n")
	p.expect(".", sumOf+"default.wide", "error: leads outside its disk")

	for name := range p.files {
		if strings.HasPrefix(name, "mnt/bucket/own/__meta/") && p.read(name) == "all_2_2_0/" {
			p.write(name, "all_2_2")
			p.expect(".", sumOf+"default.own", "error: names no directory")
			p.write(name, "all_2_2_0/\nfiles: 1\n")
			p.expect(".", sumOf+"default.own", "error: a later layout")
		}
	}
}

func TestPlacesOnObjectDisks(t *testing.T) {
	p := loadPlace(t, "testdata/objects.zip")
	p.expect("mnt/bucket/own", sumOf+"own", "11")
	p.expect("mnt/bucket/own/all_2_2_0?table=t", sumOf+"t", "10")
	for _, backup := range []string{"disks/stubbed/folder", "disks/stubbed/packed.tar", "mnt/bucket/rewritable/folder", "mnt/bucket/plain/folder"} {
		p.expect(backup, sumOf+"away.t", "15")
	}
	p.expect("mnt/bucket/plain/log", sumOf+"log", "6") // whose files have checksums of their objects' keys
	p.move("mnt/bucket", "copy")
	for _, backup := range []string{"disks/stubbed/folder", "disks/stubbed/packed.tar"} {
		p.expectUnsupported(backup, sumOf+"away.t", "objects.stubbed=PATH")
		p.expectUnsupported(backup+"?objects=copy/own/__root", sumOf+"away.t", "DSN key objects")
		p.expect(backup+"?objects=copy", sumOf+"away.t", "15")
	}
}

// expectUnsupported wants an error that says what to give, and does not blame the data.
func (p place) expectUnsupported(dsn, query, piece string) {
	p.Helper()
	_, err := answer(p.files, dsn, query)
	if !errors.Is(err, mergetree.ErrUnsupported) || errors.Is(err, mergetree.ErrCorrupt) || !strings.Contains(err.Error(), piece) {
		p.Errorf("%s: %s\ngot  %v\nwant ErrUnsupported with %q", dsn, query, err, piece)
	}
	if text := fmt.Sprint(err); strings.Contains(text, firstKey) || strings.Contains(text, " key, of ") {
		p.Errorf("%s: %s shows a key: %v", dsn, query, err)
	}
}

func TestRenamesOnARewritableDiskAreNoticed(t *testing.T) {
	p, top := loadPlace(t, "testdata/objects.zip"), t.TempDir()
	if err := os.CopyFS(top, p.files); err != nil {
		t.Fatal(err)
	}
	db := open(t, top)
	for name := range p.files {
		if !strings.HasPrefix(name, "mnt/bucket/own/__meta/") || p.read(name) != "all_2_2_0/" {
			continue
		}
		for _, step := range []struct {
			dir  string
			want int
		}{{"all_2_2_0/", 11}, {"detached/all_2_2_0/", 1}, {"all_13_13_0/", 11}} {
			var sum int
			err := os.WriteFile(filepath.Join(top, name), []byte(step.dir), 0o644)
			if err == nil {
				err = db.QueryRow(sumOf + "default.own").Scan(&sum)
			}
			if err != nil || sum != step.want {
				t.Errorf("as %s: got %d, %v; want %d", step.dir, sum, err, step.want)
			}
		}
		return
	}
	t.Fatal("the part was not found")
}
