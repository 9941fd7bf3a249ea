package bind_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// openCluster adds Distributed tables, and a server's record of a cluster c, to a fixture.
func openCluster(t *testing.T, shards, keys string) *sql.DB {
	dir := fixture.Dir(t, "testdata/linked.zip")
	siblings, _ := filepath.Glob(filepath.Join(dir, "store/*/*/m1.sql"))
	tables := filepath.Dir(siblings[0])
	for path, text := range map[string]string{
		tables + "/spread.sql": "ATTACH TABLE _ (k UInt16, s String, next UInt16, far UInt32 ALIAS k + 100, lost UInt8, odd UInt8 ALIAS gone(k)) " +
			"ENGINE = Distributed('{cluster}', 'default', 'm1', k)",
		tables + "/loop.sql": "ATTACH TABLE _ (k UInt8) ENGINE = Distributed(c, '', loop)",
		dir + "/preprocessed_configs/config.xml": "<clickhouse><macros><cluster>c</cluster><replica>own</replica></macros>" +
			"<remote_servers><c>" + shards + "</c></remote_servers></clickhouse>",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	db, err := sql.Open("mergetree", dir+"?timezone=UTC"+keys)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func shard(addresses ...string) string {
	var text strings.Builder
	text.WriteString("<shard>")
	for _, address := range addresses {
		host, port, _ := strings.Cut(address, ":")
		text.WriteString("<replica><host>" + host + "</host><port>" + port + "</port></replica>")
	}
	return text.String() + "</shard>"
}

// outcome returns a query's one value, or its error.
func outcome(db *sql.DB, query string) (value string) {
	if err := db.QueryRow(query).Scan(&value); err != nil {
		return "error: " + err.Error()
	}
	return value
}

func TestWhichShardsAreHere(t *testing.T) {
	two := shard("other.invalid:9000") + shard("own.invalid:9000")
	for _, c := range []struct{ shards, keys, want string }{
		{shard("localhost:9000"), "", `^7 \[1\]$`},
		{shard("other.invalid:9000", "own:9000"), "", `^7 \[1\]$`},
		{shard("localhost:9000") + shard("127.0.0.1:9000"), "", `^14 \[1,2\]$`},
		{shard("localhost:9001"), "", `^error: .*localhost:9001.*local_shard=1`},
		{shard("other.invalid:9000"), "", `^error: .*other.invalid.*local_shard=1`},
		{shard("other.invalid:9000"), "&local_shard=1", `^7 \[1\]$`},
		{two, "", `^error: .*missing: 1 \("other.invalid:9000"\);.*local_shard=1`},
		{two, "&local_shard=1", `^7 \[2\]$`},
		{"", "", `^error: .*do not record.*local_shard=1`},
	} {
		db := openCluster(t, c.shards, c.keys)
		for _, from := range []string{"spread", "cluster(c, default.m1)"} {
			got := outcome(db, "SELECT concat(count(), ' ', arraySort(groupUniqArray(_shard_num))) FROM "+from)
			if !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("%s with %s%s: got %s, want %s", from, c.shards, c.keys, got, c.want)
			}
		}
	}
}

func TestDistributedReadsAsItsLocalTable(t *testing.T) {
	db := openCluster(t, shard("localhost:9000", "other.invalid:9000"), "")
	for query, want := range map[string]string{
		"SELECT concat(s, next, far) FROM spread FINAL WHERE k = 1":                      `^new2101$`,
		"SELECT s FROM spread FINAL PREWHERE s = 'old'":                                  `^old$`,
		"SELECT count() FROM spread SETTINGS additional_table_filters = {'m1': 'k > 3'}": `^3$`,
		"SELECT max(_sample_factor) FROM spread SAMPLE 3 WHERE k = 250":                  `^1$`,
		"SELECT count() FROM spread SAMPLE 0.5":                                          `^5$`,
		"SELECT count() FROM cluster('c', currentDatabase(), 'm1') FINAL":                `^6$`,
		"SELECT count() FROM cluster('{cluster}', merge('^m[23]'))":                      `^3$`,
		"SELECT count() FROM cluster(c, view(SELECT 1 FROM numbers(4)))":                 `^4$`,
		"SELECT count() FROM clusterAllReplicas(c, system.one)":                          `missing: 2 `,
		"SELECT lost FROM spread":                                                        `default.m1: it has no column "lost"`,
		"SELECT odd FROM spread":                                                         `ALIAS column odd: .*"gone"`,
		"SELECT * FROM loop":                                                             `^error: limit exceeded.{0,80}$`,
	} {
		if got := outcome(db, query); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestIndexesServeThroughOtherEngines(t *testing.T) {
	db := sqltest.Open(t, "testdata/linked.zip")
	want := db.Stats("SELECT k FROM m1 WHERE k = 250").RowsRead
	for _, from := range []string{"both", "buffered", "merge('^m[12]')"} {
		if got := db.Stats("SELECT k FROM " + from + " WHERE k = 250 AND _table = 'm1'").RowsRead; got != want {
			t.Errorf("%s: %d rows were read, not %d", from, got, want)
		}
	}
}
