package mergetree_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// ClickHouse wrote the shards of testdata/cluster.zip. FINAL leaves the rows (1, 10) and (2, 2) in the
// first, and (1, 100) and (3, 3000) in the second, which is renaming the column. "early" is the first
// before its last insert.

const (
	spreadTable  = "CREATE TABLE shop.spread (k UInt8, n UInt32) ENGINE = Distributed(c, shop, stock, k)"
	shardTotals  = "SELECT toString(arraySort(groupArray((s, total)))) FROM (SELECT _shard_num AS s, sum(n) AS total FROM %s FINAL GROUP BY s)"
	bothShards   = "[(1,12),(2,3100)]"
	firstShard   = "[(1,12)]"
	missingShard = "error: shards of cluster \"c\" are missing"
)

var ofSpread, ofLocal = fmt.Sprintf(shardTotals, "spread"), fmt.Sprintf(shardTotals, "stock")

// newCluster restores the backups as the data directories first, second and early, with a Distributed table.
func newCluster(t *testing.T) place {
	p := loadPlace(t, "testdata/cluster.zip")
	system := vfs.NewSystem(0)
	defer system.Close()
	for _, name := range []string{"first", "second", "early"} {
		dir, _ := system.PathIn(p.files, "backups/"+name)
		b, err := backup.Open(t.Context(), dir, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile("<name>(.*?)</name>").FindAllStringSubmatch(p.read("backups/"+name+"/.backup"), -1) {
			data, err := b.Root().Join(match[1]).ReadFile(t.Context(), 1<<20)
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasSuffix(match[1], ".sql") {
				data = regexp.MustCompile("CREATE (.*?) UUID '.*?'").ReplaceAll(data, []byte("ATTACH $1"))
			}
			p.write(name+"/"+match[1], string(data))
		}
		p.write(name+"/metadata/shop/spread.sql", spreadTable)
	}
	return p
}

func (p place) duplicate(from, to string) {
	for _, name := range p.below(from) {
		p.write(to+"/"+name, p.read(from+"/"+name))
	}
}

func (p place) below(dir string) (names []string) {
	for name := range p.files {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			names = append(names, rest)
		}
	}
	return names
}

// backUpOnCluster makes the backup b of directories, by <shard>/replicas/<replica>.
func (p place) backUpOnCluster(hosts map[string]string) {
	p.move("b", "")
	var list strings.Builder
	for host, dir := range hosts {
		p.duplicate(dir, "b/shards/"+host)
		for _, name := range p.below(dir) {
			data := p.read(dir + "/" + name)
			hash := filehash.Of([]byte(data))
			fmt.Fprintf(&list, "<file><name>shards/%s/%s</name><size>%d</size><checksum>%016x%016x</checksum></file>", host, name, len(data), hash.High, hash.Low)
		}
	}
	p.write("b/.backup", "<config><version>1</version><contents>"+list.String()+"</contents></config>")
}

// recordCluster gives a directory its macros, and the cluster c of the hosts a or a2, and b.
func (p place) recordCluster(dir, macros string) {
	replica := func(host string) string { return "<replica><host>" + host + "</host><port>9000</port></replica>" }
	p.write(dir+"/preprocessed_configs/config.xml", "<clickhouse><macros>"+macros+"</macros><remote_servers><c><shard>"+
		replica("a")+replica("a2")+"</shard><shard>"+replica("b")+"</shard></c></remote_servers></clickhouse>")
}

func (p place) replicateStock(keeperPath string, dirs ...string) {
	for _, dir := range dirs {
		p.edit(dir+"/metadata/shop/stock.sql", "= ReplacingMergeTree", "= ReplicatedReplacingMergeTree('"+keeperPath+"', '{replica}')")
	}
}

func TestShardsAsOneTable(t *testing.T) {
	p := newCluster(t)
	p.backUpOnCluster(map[string]string{"1/replicas/1": "first", "1/replicas/2": "first", "2/replicas/1": "second"})
	p.duplicate("first", "twin")
	for _, dsn := range []string{"b", "first?shard=second", "?shard=first&shard=second", "first?shard=twin&shard=second&shard=./second", "b/shards/2?shard=b/shards/1"} {
		for query, want := range map[string]string{
			ofSpread: bothShards,
			ofLocal:  bothShards,
			fmt.Sprintf(shardTotals, "cluster(c, shop.stock)"):                                        bothShards,
			fmt.Sprintf(shardTotals, "merge('^stock')"):                                               bothShards,
			"SELECT count() FROM stock":                                                               "6",
			"SELECT sum(n) FROM spread FINAL PREWHERE k = 1":                                          "110",
			"SELECT sum(n) FROM stock WHERE k = 1 SETTINGS final = 1":                                 "110",
			"SELECT count() FROM names":                                                               "2",
			"SELECT sum(n) FROM spread FINAL JOIN names USING k WHERE name = 'one'":                   "110",
			"SELECT count() FROM spread WHERE k IN (SELECT k FROM stock)":                             "error: has other rows on each shard",
			"SELECT toString((total_rows, parts)) FROM system.tables WHERE name = 'stock'":            "(6,4)",
			"SELECT count() FROM system.mutations":                                                    "1",
			"SELECT toString(groupArray(name)) FROM system.tables WHERE database = 'shop'":            "['names','spread','stock']",
			"SELECT create_table_query LIKE '%Distributed%' FROM system.tables WHERE name = 'spread'": "1",
		} {
			p.expect(dsn, query, want)
		}
	}
	p.expect("b", "SELECT count() FROM cluster(c, shop.names)", "4")
	p.expect("b", "SELECT sum(rows) FROM cluster(c, system.parts) WHERE table = 'stock'", "6")
	p.expect("b", "SELECT sum(total_rows) FROM cluster(c, system.tables) WHERE name = 'stock'", "6")
	p.expect("b", "SELECT sum(n) FROM cluster(c, view(SELECT max(n) AS n FROM shop.stock))", "3010")
	p.expect("backups/first?shard=backups/second.tar.xz", ofLocal, bothShards)
	p.expect("first?shard=twin", "SELECT count() FROM cluster(c, view(SELECT 1))", "error: nothing shows whether first and twin are replicas")
}

func TestPatchesStayInTheirShard(t *testing.T) {
	p := newCluster(t)
	for i, dir := range []string{"first", "second"} {
		p.move(fmt.Sprint("store/aaa/aaaaaaaa-0000-4000-8000-00000000000", i+1), dir+"/data/shop/patched")
		p.write(dir+"/metadata/shop/patched.sql", "ATTACH TABLE patched (k UInt8, n UInt32) ENGINE = MergeTree ORDER BY k")
		p.write(dir+"/preprocessed_configs/config.xml", "<clickhouse><macros><shard>"+dir+"</shard></macros></clickhouse>")
	}
	p.expect("first?shard=second", "SELECT toString(arraySort(groupArray((_shard_num, n)))) FROM patched", "[(1,2),(1,10),(2,1),(2,200)]")
}

func TestMissingShards(t *testing.T) {
	p := newCluster(t)
	p.expect("first", ofSpread, "error: do not record the shards")
	p.expect("first?shard=nowhere", ofSpread, "error: nowhere")
	p.backUpOnCluster(map[string]string{"1/replicas/1": "first", "3/replicas/1": "second"})
	p.expect("b", ofSpread, missingShard+": 2;")
	p.expect("b", ofLocal, "error: shards are missing, or lack the table: 2;")
	p.expect("b?local_shard=1", ofLocal, "[(1,12),(3,3100)]")
	p.expect("b?local_shard=1", ofSpread, "[(1,12),(3,3100)]")
	p.expect("b/shards/1", ofSpread, missingShard+": 2, 3;")
	p.expect("b/shards/1", "SELECT sum(n) FROM stock FINAL", "12")

	p.duplicate("first", "twin")
	p.recordCluster("first", "<replica>a</replica>")
	p.recordCluster("twin", "<replica>a2</replica>")
	p.recordCluster("second", "<replica>b</replica>")
	p.expect("second?shard=twin&shard=first", ofSpread, bothShards)
	p.expect("second?shard=twin&shard=first", "SELECT count() FROM clusterAllReplicas(c, shop.stock)", "9")
	p.expect("first?shard=twin", ofSpread, missingShard+`: 2 ("b:9000")`)
	p.expect("first?shard=twin&local_shard=1", ofSpread, firstShard)

	p.expect("first?shard=second", ofLocal, bothShards)
	p.edit("first/preprocessed_configs/config.xml", "</c>", "<shard><replica><host>z</host><port>9000</port></replica></shard></c>")
	p.expect("second?shard=first", ofSpread, missingShard+`: 3 ("z:9000")`)
	p.expect("second?shard=first", ofLocal, `error: shards are missing, or lack the table: 3 ("z:9000")`)

	p.recordCluster("first", "")
	p.expect("second?shard=first", ofSpread, bothShards)
	p.expect("first?shard=twin", ofSpread, missingShard+": it has 2, and the DSN names 1")

	p.move("second/metadata/shop/stock.sql", "")
	p.move("second/data/shop/stock", "")
	p.expect("first?shard=second", ofSpread, `error: second: unknown table "stock"`)
}

func TestReplicasCountOnce(t *testing.T) {
	p := newCluster(t)
	p.expect("early?shard=first", ofLocal, "error: its rows differ between early and first")

	p.replicateStock("/t/{shard}", "early", "first", "second")
	p.expect("early?shard=second&shard=first", ofSpread, bothShards)

	// The replicas now share no part, so only their macros tell.
	p.move("early/data/shop/stock/all_1_1_1", "early/data/shop/stock/all_1_1_2")
	for dir, shard := range map[string]string{"early": "01", "first": "01", "second": "02"} {
		p.write(dir+"/preprocessed_configs/config.xml", "<clickhouse><macros><shard>"+shard+"</shard></macros></clickhouse>")
	}
	p.expect("second?shard=early&shard=first", ofSpread, bothShards)
	p.expect("second?shard=early&shard=first", ofLocal, bothShards)
	p.move("early/data/shop/stock/all_1_1_2", "early/data/shop/stock/all_7_7_0")
	p.expect("early?shard=first", ofLocal, "error: its rows differ")

	p = newCluster(t)
	p.replicateStock("/t", "first", "second") // each in a Keeper of its own
	p.expect("first?shard=second", ofSpread, bothShards)
}

func TestShardsThatDiffer(t *testing.T) {
	p := newCluster(t)
	const dsn = "first?shard=second"
	p.edit("second/metadata/shop/stock.sql", "`n` UInt32", "`n` UInt64")
	p.expect(dsn, ofSpread, bothShards)
	p.expect(dsn, ofLocal, "error: defined differently in first and in second")

	p.write("first/metadata/shop/v.sql", "CREATE VIEW v AS SELECT 1")
	p.expect(dsn, "SELECT * FROM v", "1")
	p.write("second/metadata/shop/v.sql", "CREATE VIEW v AS SELECT 2")
	p.expect(dsn, "SELECT * FROM v", "error: defined differently")

	p.edit("second/metadata/shop/stock.sql", "ReplacingMergeTree", "MergeTree")
	p.expect(dsn, ofSpread, "error: does not support FINAL")

	data, _ := fs.Glob(p.files, "second/data/shop/stock/*/count.txt")
	p.move(data[0], "")
	p.expect(dsn, "SELECT count() FROM spread", "error: second: table shop.stock, part "+path.Base(path.Dir(data[0])))

	for dir, zone := range map[string]string{"first": "UTC", "second": "Asia/Tokyo"} {
		p.write(dir+"/preprocessed_configs/config.xml", "<clickhouse><timezone>"+zone+"</timezone></clickhouse>")
	}
	p.expect(dsn, "SELECT 1", "error: time zone")
}

func TestShardsReadNoMoreThanOneTable(t *testing.T) {
	connector, err := mergetree.NewConnector(mergetree.Config{FS: newCluster(t).files, Path: "first", Shards: []string{"second"}})
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	for query, want := range map[string]string{
		"SELECT sum(n) FROM spread WHERE _shard_num = 2": "3400 of 3 rows",
		"SELECT sum(n) FROM spread WHERE k = 3":          "3300 of 3 rows",
		"SELECT min(k) + max(k) FROM spread":             "4 of 0 rows",
		"SELECT count() FROM spread":                     "6 of 0 rows",
	} {
		var stats mergetree.Stats
		var value string
		err := db.QueryRowContext(mergetree.WithStats(t.Context(), &stats), query).Scan(&value)
		if got := fmt.Sprintf("%s of %d rows", value, stats.RowsRead); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", query, got, err, want)
		}
	}
	var last string
	if err := db.QueryRow("SELECT n FROM spread ORDER BY k DESC, n LIMIT 1 OFFSET 2").Scan(&last); err != nil || last != "2" {
		t.Errorf("the third row in order: got %s, %v", last, err)
	}
}
