package mergetree_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// clickhouse-backup needs a running server, so these tests lay out its files around real parts.

type object = map[string]any

const (
	stockQuery = "CREATE TABLE shop.`my-stock` (k UInt8, n UInt32) ENGINE = ReplacingMergeTree ORDER BY k"
	stockTotal = "SELECT sum(n) FROM shop.`my-stock` FINAL"
	stockPath  = "shop/my%2Dstock"
)

// A toolPlace has the two parts of a table that is renaming a column, at parts/.
type toolPlace struct{ place }

func newToolPlace(t *testing.T) toolPlace {
	p := loadPlace(t, "testdata/cluster.zip")
	mutation, _ := fs.Glob(p.files, "store/*/*/mutation_3.txt")
	p.move(path.Dir(mutation[0]), "parts")
	return toolPlace{p}
}

func (p toolPlace) writeJSON(name string, fields, changes object) {
	maps.Copy(fields, changes)
	text, err := json.Marshal(fields)
	if err != nil {
		p.Fatal(err)
	}
	p.write(name, string(text))
}

// describe writes the JSON files of a backup, with changes to that of the backup and that of the table.
func (p toolPlace) describe(dir string, ofBackup, ofTable object) {
	p.writeJSON(dir+"/metadata.json", object{
		"backup_name": path.Base(dir), "tags": "regular", "disks": object{"default": "/srv/ch/", "cold_1": "/mnt/cold/"},
		"databases": []object{{"name": "shop", "engine": "Atomic", "query": "CREATE DATABASE shop\nENGINE = Atomic"}},
		"tables":    []object{{"database": "shop", "table": "my-stock"}},
		"functions": []object{{"name": "twice", "create_query": "CREATE FUNCTION twice AS x -> (2 * x)"}},
	}, ofBackup)
	p.writeJSON(dir+"/metadata/"+stockPath+".json", object{
		"database": "shop", "table": "my-stock", "query": stockQuery,
		"parts":     object{"default": []object{{"name": "all_1_1_1"}, {"name": "all_2_2_1"}}},
		"mutations": []object{{"mutation_id": "mutation_3.txt", "command": "(RENAME COLUMN old TO n)"}},
	}, ofTable)
}

// filesOf returns the names of the files of some parts, below parts/.
func (p toolPlace) filesOf(parts string) (names []string) {
	found, _ := fs.Glob(p.files, "parts/"+parts+"/*")
	for _, name := range found {
		names = append(names, strings.TrimPrefix(name, "parts/"))
	}
	return names
}

func (p toolPlace) link(parts, dir, disk string) {
	for _, name := range p.filesOf(parts) {
		p.write(dir+"/shadow/"+stockPath+"/"+disk+"/"+name, p.read("parts/"+name))
	}
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

var compressors = map[string]func(io.Writer) (io.WriteCloser, error){
	".tar":      func(w io.Writer) (io.WriteCloser, error) { return nopCloser{w}, nil },
	".tar.gz":   func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	".tar.zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	".tar.lz4":  func(w io.Writer) (io.WriteCloser, error) { return lz4.NewWriter(w), nil },
	".tar.bz2":  func(w io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(w, nil) },
	".tar.xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.WriterConfig{DictCap: 1 << 16}.NewWriter(w) },
	".tar.br":   func(w io.Writer) (io.WriteCloser, error) { return brotli.NewWriter(w), nil },
	".tar.sz":   func(w io.Writer) (io.WriteCloser, error) { return snappy.NewBufferedWriter(w), nil },
}

// pack writes an archive of the table, and returns its name.
func (p toolPlace) pack(dir, name string, files []string) string {
	var out bytes.Buffer
	stream, err := compressors[name[strings.Index(name, "."):]](&out)
	w := tar.NewWriter(stream)
	for _, file := range files {
		data := p.read("parts/" + file)
		err = errors.Join(err, w.WriteHeader(&tar.Header{Name: "/" + file, Size: int64(len(data))}))
		_, failure := io.WriteString(w, data)
		err = errors.Join(err, failure)
	}
	if err := errors.Join(err, w.Close(), stream.Close()); err != nil {
		p.Fatal(err)
	}
	p.write(dir+"/shadow/"+stockPath+"/"+name, out.String())
	return name
}

func TestToolBackupArchives(t *testing.T) {
	for extension := range compressors {
		p := newToolPlace(t)
		names := []string{p.pack("b", "default_all_1_1_1"+extension, p.filesOf("all_1_1_1")), p.pack("b", "default_all_2_2_1"+extension, p.filesOf("all_2_2_1"))}
		p.describe("b", object{"data_format": extension}, object{"files": object{"default": names}})
		p.expect("b", stockTotal, "3100")

		second := "b/shadow/" + stockPath + "/" + names[1]
		p.write(second, p.read(second)[:len(p.read(second))*3/4])
		p.expect("b", stockTotal, "error: corrupt")
		p.move(second, "")
		p.expect("b", stockTotal, "error: "+names[1]+" is missing")
		p.expect("b", "SELECT engine FROM system.tables", "ReplacingMergeTree")
		p.expect("b?salvage=1", "SELECT sum(n) FROM `my-stock`", "400")

		names = nil
		for files := range slices.Chunk(p.filesOf("all_*"), 7) {
			names = append(names, p.pack("numbered", fmt.Sprint("default_", len(names)+1, extension), files))
		}
		p.describe("numbered", object{"data_format": extension}, object{"files": object{"default": names}})
		p.expect("numbered", stockTotal, "3100")
	}
}

func TestToolBackupFolders(t *testing.T) {
	p := newToolPlace(t)
	const b = "ch/backup/b"
	p.link("all_*", b, "default")
	p.describe(b, nil, nil)
	for _, dsn := range []string{b, b + "/metadata.json", b + "/metadata", "ch/backup"} {
		p.expect(dsn, stockTotal, "3100")
	}
	p.expect(b, "SELECT twice(count()) FROM `my-stock`", "6")
	p.expect(b, "SHOW CREATE DATABASE shop", "CREATE DATABASE shop\nENGINE = Atomic")

	first, second := []object{{"name": "all_1_1_1"}}, []object{{"name": "all_2_2_1"}}
	for _, c := range []struct {
		changes object
		want    string
	}{
		{object{"parts": object{"default": first}}, "400"},
		{object{"parts": object{"default": append(first, object{"name": "all_1_1_1/p.proj"})}}, "400"},
		{object{"parts": nil}, "0"},
		{object{"parts": nil, "metadata_only": true}, "error: only its definition"},
		{object{"parts": object{"default": first}, "broken_parts": object{"default": second}}, "error: all_2_2_1"},
		{object{"parts": object{"default": []object{{"name": "all_9_9_0"}}}}, "error: does not have it"},
		{object{"parts": object{"default": []object{{"name": "../all_1_1_1"}}}}, "error: not the name of a part"},
		{object{"files": object{"default": []string{"default_all_1_1_1.tar"}}}, "3100"},
		{object{"parts": object{"x": first}, "files": object{"x": []string{"../../../../x_1.tar"}}}, "error: leads outside"},
		{object{"mutations": nil}, `error: lacks column "n" but has "old"`},
		{object{"query": "CREATE VIEW v AS SELECT 7 AS n", "parts": nil, "metadata_only": true}, "7"},
	} {
		p.describe(b, nil, c.changes)
		p.expect(b, stockTotal, c.want)
	}
	p.describe(b, nil, object{"query": "CREATE TABLE t (n UInt8) ENGINE = Log", "parts": nil})
	p.expect(b, "SELECT count() FROM `my-stock`", "error: whose rows a backup leaves out")

	p.describe(b, object{"tables": []object{{"database": "shop", "table": "my-stock"}, {"database": "shop", "table": ".inner.v"}, {"database": "shop", "table": "v"}}}, nil)
	p.move(b+"/metadata/"+stockPath+".json", b+"/metadata/shop/.inner.v.json")
	p.move(b+"/shadow/"+stockPath, b+"/shadow/shop/.inner.v")
	p.writeJSON(b+"/metadata/shop/v.json", object{"query": "CREATE MATERIALIZED VIEW shop.v (k UInt8, n UInt32) ENGINE = ReplacingMergeTree ORDER BY k AS SELECT * FROM t"}, nil)
	p.expect(b, "SELECT sum(n) FROM v FINAL", "3100")
	p.expect(b, stockTotal, "error: my%2Dstock.json is missing")

	p.describe("ch/backup/c", nil, nil)
	p.expect("ch/backup", "SELECT 1", "error: several data directories or backups; open one of them: b, c")
	p.move(b+"/metadata.json", "")
	p.expect(b, "SELECT 1", "error: is unfinished")
	p.write("old/metadata/shop/t.sql", stockQuery)
	p.link("all_1_1_1", "old", "default")
	p.expect("old", "SELECT 1", "error: before its version 1.0")
}

func TestToolBackupOnSeveralDisks(t *testing.T) {
	p := newToolPlace(t)
	const b = "ch/backup/b"
	spread := object{"parts": object{"default": []object{{"name": "all_1_1_1"}}, "cold_1": []object{{"name": "all_2_2_1"}}}}
	p.describe(b, nil, spread)
	p.link("all_1_1_1", b, "default")
	p.link("all_2_2_1", "ch/cold/backup/b", "cold_1")
	p.expect(b, stockTotal, "error: the DSN key disk.cold_1")
	for _, keys := range []string{"disk.cold_1=ch/cold", "disk=ch/cold", "disk.cold_1=ch/cold/backup/b"} {
		p.expect(b+"?"+keys, stockTotal, "3100")
	}
	p.expect(b+"?disk.cold_1=", stockTotal, "400")
	p.describe(b, object{"disks": object{"default": "/srv/ch/", "cold_1": "/srv/ch/cold/"}}, spread)
	p.expect(b, stockTotal, "3100")

	p.describe(b, object{"disk_metadata_types": object{"cold_1": "plain_rewritable"}}, spread)
	p.move("ch/cold/backup/b/shadow/"+stockPath+"/cold_1", "objects/b/cold_1/shadow/"+stockPath)
	p.expect(b, stockTotal, "error: object_disk_path")
	p.expect(b+"?object_disk_path=objects", stockTotal, "3100")
}

func TestIncrementalToolBackup(t *testing.T) {
	p := newToolPlace(t)
	old, own := object{"name": "all_1_1_1", "required": true}, object{"name": "all_2_2_1"}
	p.describe("r/mon", object{"data_format": "gzip"}, object{
		"parts": object{"cold_1": []object{{"name": "all_1_1_1"}}}, "hash_of_all_files": object{"all_1_1_1": "ab"},
		"files": object{"cold_1": []string{p.pack("r/mon", "cold_1_1.tar.gz", p.filesOf("all_1_1_1"))}},
	})
	p.describe("r/tue", object{"required_backup": "mon", "data_format": "directory"}, object{"parts": object{"default": []object{old}}})
	p.describe("r/wed", object{"required_backup": "tue", "data_format": "tar"}, object{
		"parts": object{"default": []object{old, own}},
		"files": object{"default": []string{p.pack("r/wed", "default_all_2_2_1.tar", p.filesOf("all_2_2_1"))}},
	})
	p.expect("r/wed", stockTotal, "3100")

	p.move("r/mon", "tape/renamed")
	p.expect("r/wed", stockTotal, `error: its base "mon" was not found`)
	p.expect("r/wed?base_backup=tape/renamed", stockTotal, "3100")

	p.describe("r/tue", object{"required_backup": "mon"}, object{"parts": object{"default": []object{old}}, "hash_of_all_files": object{"all_1_1_1": "cd"}})
	p.expect("r/wed?base_backup=tape/renamed", stockTotal, "error: has another part of that name")
	p.describe("r/tue", object{"required_backup": "wed"}, object{"parts": object{"default": []object{old}}})
	p.expect("r/wed", stockTotal, "error: has no end")
	p.link("all_1_1_1", "r/wed", "default")
	p.expect("r/wed", stockTotal, "3100")
}

func TestToolBackupOfObjectAndEncryptedDisks(t *testing.T) {
	const sum, key = "SELECT sum(v) FROM `my-stock`", "&encryption_key=00112233445566778899aabbccddeeff"
	for _, c := range []struct{ fixture, table, objects, want string }{
		{"objects", "disks/stubbed/store/aaa/*", "mnt/bucket/stubbed", "145"},
		{"encrypted", "disks/stubbed/remote/store/*/*", "mnt/bucket", "25"},
	} {
		p := toolPlace{loadPlace(t, "testdata/"+c.fixture+".zip")}
		found, _ := fs.Glob(p.files, c.table+"/1_2_2_0")
		p.move(path.Dir(found[0]), "parts")
		p.move(c.objects, "objects/mon/cold")
		var names []string
		for files := range slices.Chunk(p.filesOf("1_2_2_0"), 2) {
			names = append(names, p.pack("r/mon", fmt.Sprint("cold_", len(names)+1, ".tar"), files))
		}
		const query = "CREATE TABLE t (p UInt8, v UInt16) ENGINE = MergeTree PARTITION BY p ORDER BY v SETTINGS storage_policy = 'tiered'"
		p.describe("r/mon", nil, object{"query": query, "mutations": nil, "parts": object{"cold": []object{{"name": "1_2_2_0"}}}, "files": object{"cold": names}})
		p.describe("r/tue", object{"required_backup": "mon"}, object{"query": query, "mutations": nil, "parts": object{"cold": []object{{"name": "1_2_2_0", "required": true}}}})

		p.expect("r/tue?object_disk_path=objects"+key, sum, c.want)
		p.expect("r/tue", sum, "error: object_disk_path")
		p.expect("r/tue?object_disk_path=r", sum, "error: is not in r/mon/cold")
		if c.fixture == "encrypted" {
			p.expect("r/tue?object_disk_path=objects", sum, "error: encryption_key")
		}
	}
}

func TestArchivesThatClickHouseWrote(t *testing.T) {
	p := loadPlace(t, "testdata/cluster.zip")
	for _, extension := range []string{"xz", "lzma", "bz2"} {
		p.expect("backups/second.tar."+extension, "SELECT sum(n) FROM stock FINAL", "3100")
	}
}
