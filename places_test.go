package mergetree_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

const (
	defaultDefinitions = "store/def/def00000-0000-4000-8000-000000000000/"
	spreadFolder       = "store/aaa/aaaaaaaa-0000-4000-8000-000000000001"
	alteredFolder      = "store/aaa/aaaaaaaa-0000-4000-8000-000000000003"
)

// A place is the files of a fixture, as a test has changed them.
type place struct {
	*testing.T
	files fstest.MapFS
}

func newPlace(t *testing.T) place { return loadPlace(t, "testdata/places.zip") }

func loadPlace(t *testing.T, archive string) place {
	files, err := fixture.Load(archive)
	if err != nil {
		t.Fatal(err)
	}
	return place{t, files}
}

func (p place) write(name, text string) { p.files[name] = &fstest.MapFile{Data: []byte(text)} }
func (p place) read(name string) string { return string(p.files[name].Data) }

func (p place) edit(name, old, replacement string) {
	p.write(name, strings.ReplaceAll(p.read(name), old, replacement))
}

// move renames a file or folder. An empty destination deletes it.
func (p place) move(from, to string) {
	for name, file := range maps.Clone(p.files) {
		if rest, ok := strings.CutPrefix(name, from); ok && (rest == "" || rest[0] == '/') {
			if delete(p.files, name); to != "" {
				p.files[to+rest] = file
			}
		}
	}
}

func (p place) record(elements string) {
	p.write("preprocessed_configs/config.xml", "<!-- merged --><clickhouse>"+elements+"</clickhouse>")
}

// expect compares a query's one value with want, or its error with what follows "error: ".
func (p place) expect(dsn, query, want string) {
	p.Helper()
	var files fs.FS
	if p.files != nil {
		files = p.files
	}
	got, err := answer(files, dsn, query)
	piece, failing := strings.CutPrefix(want, "error: ")
	if failing != (err != nil) || failing && !strings.Contains(err.Error(), piece) || !failing && got != want {
		p.Errorf("%s: %s\ngot  %q, %v\nwant %s", dsn, query, got, err, want)
	}
	if strings.Contains(fmt.Sprint(got, err), "hunter2") {
		p.Errorf("%s: %s shows a secret: %q, %v", dsn, query, got, err)
	}
}

func answer(files fs.FS, dsn, query string) (value string, err error) {
	config, err := mergetree.ParseDSN(dsn)
	if err != nil {
		return "", err
	}
	config.FS = files
	connector, err := mergetree.NewConnector(config)
	if err != nil {
		return "", err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	err = db.QueryRow(query).Scan(&value)
	return value, err
}

// tiers configures the disk cold, and a policy that has it.
func tiers(home, cold string) string {
	const volumes = "<volumes><a><disk>default</disk></a><b><disk>cold</disk></b></volumes>"
	return "<path>" + home + "/</path><storage_configuration><disks><cold>" + cold + "</cold></disks>" +
		"<policies><tiered>" + volumes + "</tiered></policies></storage_configuration>"
}

func TestRecordedSettings(t *testing.T) {
	p := newPlace(t)
	const hour = "SELECT toHour(toDateTime(0))"
	p.record("<timezone> Asia/Tokyo </timezone><default_database>b</default_database><macros><shard>s1</shard></macros>")
	p.expect(".", hour, "9")
	p.expect(alteredFolder+"/all_1_1_0", hour, "9")
	p.expect("shadow/altered", hour, "9")
	p.expect(".?timezone=UTC", hour, "0")
	p.expect(".?session_timezone=Etc/GMT-1", hour, "1")
	p.expect(".", "SELECT currentDatabase()", "b")
	p.expect(".?database=default", "SELECT currentDatabase()", "default")
	p.expect(".", "SELECT macro || substitution FROM system.macros", "shards1")

	profile := func(settings string) {
		p.write("preprocessed_configs/users.xml", "<clickhouse><profiles><default>"+settings+"</default></profiles></clickhouse>")
	}
	const sumOfNone = "SELECT isNull(sum(k)) FROM t WHERE k > 9"
	profile("<aggregate_functions_null_for_empty>1</aggregate_functions_null_for_empty><max_memory_usage>1</max_memory_usage>" +
		"<session_timezone>Etc/GMT-2</session_timezone><enable_analyzer>0</enable_analyzer><final>hunter2</final>")
	p.expect(".", sumOfNone, "1")
	p.expect(".?aggregate_functions_null_for_empty=0", sumOfNone, "0")
	p.expect(".", hour, "2")
	p.expect(".?timezone=UTC", hour, "0")
	profile("<apply_mutations_on_fly>1</apply_mutations_on_fly>")
	p.expect(".", sumOfNone, "error: put apply_mutations_on_fly=false in the DSN")
	p.expect(".?apply_mutations_on_fly=false", sumOfNone, "0")
}

func TestRecordedDisks(t *testing.T) {
	const count, outOfReach = "SELECT count() FROM default.spread", "error: out of reach on disk cold"
	for _, stated := range []string{"on the table", "in merge_tree", "as the default policy"} {
		t.Run(stated, func(t *testing.T) {
			p := newPlace(t)
			record := func(cold string) {
				switch elements := tiers("/srv/ch", cold); stated {
				case "in merge_tree":
					p.record(elements + "<merge_tree><storage_policy>tiered</storage_policy></merge_tree>")
				case "as the default policy":
					p.record(strings.ReplaceAll(elements, "tiered", "default"))
				default:
					p.record(elements)
					return
				}
				p.edit(defaultDefinitions+"spread.sql", "storage_policy = 'tiered', ", "")
			}
			record("<path>/srv/ch/cold/</path>")
			p.expect(".", count, "10")
			p.expect("shadow/spread", count, "10")
			p.expect(".?disk.cold=", count, "5")

			record("<type>s3_plain_rewritable</type><secret_access_key>hunter2</secret_access_key>")
			p.expect(".", count, "error: disk cold is object storage")

			record("<path>/mnt/cold/</path>")
			for _, dsn := range []string{".", ".?disk=.", ".?disk=backups", ".?disk.cold=backups", spreadFolder, "shadow/spread"} {
				p.expect(dsn, count, outOfReach)
			}
			for _, dsn := range []string{".?disk=cold", ".?disk.cold=cold", "shadow/spread?disk=cold", "shadow/spread?disk=cold/shadow/spread"} {
				p.expect(dsn, count, "10")
			}
		})
	}
}

func TestOnlyTheServersOwnDirectoryLeadsElsewhere(t *testing.T) {
	p, top := newPlace(t), t.TempDir()
	own, copied, cold := filepath.Join(top, "own"), filepath.Join(top, "copy"), filepath.Join(top, "mnt")
	p.record(tiers(own, "<path>"+cold+"/</path>"))
	for _, err := range []error{os.CopyFS(own, p.files), os.CopyFS(copied, p.files), os.Rename(filepath.Join(own, "cold"), cold)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	p.files = nil
	p.expect(own, "SELECT count() FROM spread", "10")
	p.expect(copied, "SELECT count() FROM spread", "error: out of reach on disk cold")
}

func TestDatabasesElsewhere(t *testing.T) {
	p := newPlace(t)
	const count = "SELECT count() FROM away.t"
	for _, query := range []string{count, "SHOW TABLES FROM away", "SELECT count() FROM system.tables"} {
		p.expect(".", query, "error: database away: not supported: it has disk = 'cold', and its directory is out of reach")
	}
	p.expect(".", "SHOW TABLES FROM b", "t")
	p.expect(".?disk=cold", count, "1")
	p.record(tiers("/srv/ch", "<path>/srv/ch/cold/</path>"))
	p.expect(".", count, "1")

	p.write("metadata/my.sql", "ATTACH DATABASE my ENGINE = MySQL('db.invalid:3306', 'shop', 'reader', 'hunter2')")
	p.expect(".", "SHOW TABLES FROM my", "error: engine MySQL")
	p.expect(".", "SHOW CREATE DATABASE my", "CREATE DATABASE my\nENGINE = MySQL('db.invalid:3306', 'shop', 'reader', '[HIDDEN]')")
	p.expect(".", "SELECT count() FROM system.tables", "4")
	p.write("metadata/b.sql", "ATTACH DATABASE b ENGINE = Shared")
	p.expect(".", "SELECT sum(k) FROM b.t", "3")
	p.edit("metadata/b.sql", "Shared", "Ordinary")

	p.record(tiers("/srv/ch", "<path>/srv/ch/cold/</path>") + "<database_disk><disk>cold</disk></database_disk>")
	p.move("metadata", "cold/metadata")
	p.expect(".", "SELECT sum(k) FROM b.t", "3")
}

func TestFreeze(t *testing.T) {
	p := newPlace(t)
	const sums = "SELECT toString((sum(new), sum(rate))) FROM "
	p.expect("shadow/altered", sums+"altered", "(30,8)")
	p.expect("shadow/altered/"+alteredFolder+"?table=t", sums+"t", "(30,8)")

	p.move(alteredFolder+"/mutation_2.txt", "")
	p.expect("shadow/altered", sums+"altered", `error: lacks column "new" but has "old"`)

	p.move("shadow/altered", "copy")
	p.expect("copy?table=t", "SELECT sum(k) FROM t", "3")
	p.expect("copy?table=t", "SELECT sum(rate) FROM t", "error: in the DSN key schema")
	const columns = "(k UInt8, old UInt16, new UInt16, rate UInt8 DEFAULT 7)"
	for _, schema := range []string{
		"create table t " + columns,
		"\uFEFFCREATE DATABASE d;\r\nCREATE TABLE u (k String);\r\nCREATE TABLE t UUID 'aaaaaaaa-0000-4000-8000-000000000003' " + columns,
		`CREATE TABLE d.t\n(\n    k UInt8,\n    old UInt16,\n    new UInt16,\n    rate UInt8 DEFAULT \'7\'\n)\nENGINE = MergeTree\nORDER BY k` + "\n",
	} {
		p.write("t.sql", schema)
		p.expect("copy?schema=t.sql", sums+"t", "(20,8)")
	}
	p.write("t.sql", "SELECT 1")
	p.expect("copy?schema=t.sql", "SELECT 1", "error: no CREATE TABLE")
}

func TestPartsWithoutADefinition(t *testing.T) {
	p := newPlace(t)
	p.write("metadata/b/t.sql.detached", "")
	p.expect(".", "SELECT sum(k) FROM b.t", "error: it is detached")
	p.expect(".", "SELECT data_path FROM system.detached_tables WHERE table = 't'", "data/b/t")
	p.move("metadata/b/t.sql.detached", "")
	p.move("metadata/b/t.sql", "")
	p.expect(".", "SHOW TABLES FROM b", "t")
	p.move("metadata/b.sql", "")
	p.expect(".", "SELECT sum(k) FROM b.t", "3")

	const unclaimed = "SELECT count() FROM system.detached_tables WHERE endsWith(data_path, '0003')"
	p.move(defaultDefinitions+"altered.sql", "")
	p.expect(".", unclaimed, "1")
	p.files["data/default/altered"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../../" + alteredFolder)}
	p.expect(".", "SELECT sum(k) FROM altered", "3")
	p.expect(".", unclaimed, "0")
	p.write("metadata_dropped/default.altered.aaaaaaaa-0000-4000-8000-000000000003.sql", "")
	p.expect(".", "SELECT sum(k) FROM altered", "error: unknown table")
	p.expect(".", unclaimed, "0")
}

func TestWhatBackupsHoldAndOmit(t *testing.T) {
	p := newPlace(t)
	p.expect("backups/mixed", "SELECT sum(k) FROM remote", "3")
	p.expect("backups/mixed", "SELECT count() FROM appending", "0")
	for _, table := range []string{"target", "replacing", "`inner`"} {
		p.expect("backups/mixed", "SELECT count() FROM "+table, "error: the backup leaves out its rows")
	}

	p.edit("backups/plain/data/b/t/all_1_1_0/columns.txt", "UInt8", "Int8 ")
	p.expect("backups/plain", "SELECT sum(k) FROM t", "error: does not have the checksum")

	p.edit("backups/plain/.backup", "</checksum>", "</checksum><use_base>true</use_base>")
	p.edit("backups/plain/.backup", "<contents>", "<base_backup>S3('https://b.invalid', 'id', 'hunter2')</base_backup><base_backup_uuid>1</base_backup_uuid><contents>")
	p.expect("backups/plain", "SELECT 1 FROM b.t", "error: its base S3('https://b.invalid', 'id', '[HIDDEN]')")

	p.write("stub/.backup", "5\n1\t30\n30\tabc/def\n0\n0\n\n")
	p.expect("stub", "SELECT 1", "error: not supported: its disk is object storage")
	p.write("tool/metadata/b/t.json", "{}")
	p.expect("tool", "SELECT 1", "error: made by clickhouse-backup")
}

// clusterOf makes a BACKUP ON CLUSTER of backups/plain, in which each host lacks the named part, if any.
func clusterOf(t *testing.T, replicated bool, lacking map[string]string) place {
	p := newPlace(t)
	if replicated {
		replicate(p)
	}
	var files strings.Builder
	for host, part := range lacking {
		for _, match := range regexp.MustCompile(`<file><name>(.*?)</name>(.*?)</file>`).FindAllStringSubmatch(p.read("backups/plain/.backup"), -1) {
			if name, rest := match[1], match[2]; part == "" || !strings.Contains(name, part) {
				fmt.Fprintf(&files, "<file><name>shards/%s/%s</name>%s<data_file>%[2]s</data_file></file>", host, name, rest)
			}
		}
	}
	p.write("backups/plain/.backup", "<config><version>1</version><contents>"+files.String()+"</contents></config>")
	p.move("backups/plain", "b")
	return p
}

// replicate gives the table of backups/plain a replicated engine.
func replicate(p place) {
	const definition = "backups/plain/metadata/b/t.sql"
	entry := func() string {
		hash := filehash.Of(p.files[definition].Data)
		return fmt.Sprintf("<size>%d</size><checksum>%016x%016x", len(p.read(definition)), hash.High, hash.Low)
	}
	before := entry()
	p.edit(definition, "MergeTree", "ReplicatedMergeTree('/t', '{replica}')")
	p.edit("backups/plain/.backup", before, entry())
}

func TestBackupOnCluster(t *testing.T) {
	const sum, first, second, otherShard = "SELECT sum(k) FROM t", "1/replicas/1", "1/replicas/2", "2/replicas/1"
	p := clusterOf(t, false, map[string]string{first: "", second: ""})
	for _, dsn := range []string{"b", "b/shards/1", "b/shards/" + second, "b/shards/" + first + "/data/b/t"} {
		p.expect(dsn, sum, "3")
	}
	p.expect("b/shards/2", sum, "error: no such shard")

	p = clusterOf(t, false, map[string]string{first: "all_1_1_0", second: ""})
	p.expect("b", sum, "error: differ from replica to replica")
	p.expect("b/shards/"+first, sum, "2")

	p = clusterOf(t, true, map[string]string{first: "all_1_1_0", second: "all_2_2_0"})
	p.expect("b", sum, "3")
	p.expect("b/shards/"+second, sum, "3")

	p = clusterOf(t, true, map[string]string{first: "", otherShard: "all_2_2_0"})
	p.expect("b", "SHOW TABLES", "t")
	p.expect("b", sum, "3") // one path in Keeper makes them replicas
	p.expect("b/shards/2", sum, "1")
}

func TestBrokenDefinitionKeepsItsSecret(t *testing.T) {
	p := newPlace(t)
	p.write("metadata/b/m.sql", "ATTACH TABLE m (k UInt8) ENGINE = MySQL('db.invalid', 'd', 't', 'u' 'hunter2')")
	p.expect(".", "SELECT * FROM b.m", "error: has the engine MySQL")
	p.write("metadata/b/m.sql", "ATTACH TABLE m (k UInt8) ENGINE = MergeTree ORDER BY k SETTINGS disk = disk(key 'hunter2')")
	p.expect(".", "SELECT * FROM b.m", "error: found a string")
}

func TestEnginesWithTheirOwnSyntaxAreNotCorrupt(t *testing.T) {
	p := newPlace(t)
	p.write("metadata/b/a.sql", "ATTACH TABLE a (help String) ENGINE = TimeSeries SAMPLES INNER ENGINE = MergeTree() ORDER BY id")
	p.write("metadata/b/b.sql", "ATTACH WINDOW VIEW b ENGINE = MergeTree ORDER BY n WATERMARK ASCENDING AS SELECT count() AS n FROM t")
	p.expect(".", "SELECT * FROM b.a", "error: not supported: table b.a has the engine TimeSeries")
	p.expect(".", "SELECT * FROM b.b", "error: not supported: table b.b has the engine WindowView")
}

func TestDisksOutsideThePolicy(t *testing.T) {
	p := newPlace(t)
	p.record(tiers("/srv/ch", "<path>/srv/ch/cold/</path>"))
	p.edit(defaultDefinitions+"spread.sql", "storage_policy = 'tiered', ", "")
	p.move("backups/plain/data/b/t/all_2_2_0", "cold/data/b/t/all_9_9_0")
	p.expect(".", "SELECT count() FROM spread", "10")
	p.expect(".", "SELECT sum(k) FROM b.t", "3")

	p.move("preprocessed_configs", "")
	p.move("cold/shadow", "disks/cold/shadow")
	p.expect("disks/cold/shadow/spread", "SELECT count() FROM spread", "10")
}
