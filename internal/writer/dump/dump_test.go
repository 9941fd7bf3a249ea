package dump_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/mergetreetest"
)

const source = "../extract/testdata/source.zip"

// serverWith makes a data directory of files, where a bare name is a definition in the database default.
func serverWith(t *testing.T, texts map[string]string) string {
	files := fstest.MapFS{"metadata/default.sql": {Data: []byte("ATTACH DATABASE default ENGINE = Ordinary")}}
	for name, text := range texts {
		if !strings.Contains(name, "/") {
			name = "metadata/default/" + name + ".sql"
		}
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func oneLine(script string) string { return strings.Join(strings.Fields(script), " ") }

func TestEachDefinitionFollowsWhatItNeeds(t *testing.T) {
	dir := fixture.Dir(t, source)
	for name, want := range map[string]string{
		"shop.a_view": "[shop.users shop.names shop.orders shop.a_view]",
		"shop.daily":  "[shop.users shop.names shop.orders shop.daily]",
		"shop.users":  "[shop.users]",
		"odd db.x":    "[odd db.x.changed/t]",
	} {
		if got := fmt.Sprint(extracttest.Schema(t, dir, false, name).Objects); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestScriptReplaysInAFixture(t *testing.T) {
	for _, standalone := range []bool{false, true} {
		script := extracttest.Schema(t, fixture.Dir(t, source), standalone).Script()
		if got := extracttest.Schema(t, mergetreetest.Dir(t, script), false).Script(); got != script || !strings.Contains(script, "with_tax") {
			t.Errorf("got\n%s\nwant\n%s", got, script)
		}
	}
}

func TestStandalone(t *testing.T) {
	const columns = "(d Date, v UInt8) "
	for definition, want := range map[string]string{
		"ENGINE = ReplicatedReplacingMergeTree('/t', '{replica}', v) ORDER BY d":              "ENGINE = ReplacingMergeTree(v) ORDER BY d SETTINGS index_granularity = 8192;",
		"ENGINE = MergeTree ORDER BY d TTL d + 1 TO DISK 'c' SETTINGS storage_policy = 'two'": "ENGINE = MergeTree ORDER BY d SETTINGS index_granularity = 8192;",
		"ENGINE = SummingMergeTree(d, d, 64, v)":                                              "ENGINE = SummingMergeTree(v) PARTITION BY toYYYYMM(d) ORDER BY d SETTINGS index_granularity = 64;",
		"ENGINE = GraphiteMergeTree('rules') ORDER BY d":                                      "ENGINE = MergeTree ORDER BY d SETTINGS index_granularity = 8192;",
		"ENGINE = Log SETTINGS disk = 'default'":                                              "ENGINE = Log;",
		"ENGINE = Kafka SETTINGS kafka_broker_list = 'h'":                                     "ENGINE = `Null`;",
		"ENGINE = URL('http://h/', CSV)":                                                      "CREATE DATABASE IF NOT EXISTS default;",
	} {
		dir := serverWith(t, map[string]string{"t": "ATTACH TABLE t " + columns + definition})
		if got := oneLine(extracttest.Schema(t, dir, true).Script()); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s", definition, got)
		}
	}
}

func TestSecretsAreHiddenAndNoted(t *testing.T) {
	dir := serverWith(t, map[string]string{
		"sealed":                      "ATTACH TABLE sealed (a UInt8) ENGINE = MergeTree ORDER BY a SETTINGS disk = disk(type = encrypted, disk = 'default', key = 'hunter2hunter2xx')",
		"queue":                       "ATTACH TABLE queue (a UInt8) ENGINE = Kafka SETTINGS kafka_sasl_password = 'hunter2'",
		"bucket":                      "ATTACH TABLE bucket (a UInt8) ENGINE = S3('https://h/b', 'id', 'hunter2', 'CSV')",
		"far":                         "ATTACH VIEW far (a UInt8) AS SELECT a FROM remote('h', 'd', 't', 'u', 'hunter2')",
		"prices":                      "CREATE DICTIONARY prices (k UInt64, a UInt8) PRIMARY KEY k SOURCE(MYSQL(PASSWORD 'hunter2' TABLE 't')) LIFETIME(0) LAYOUT(FLAT())",
		"metadata/pg.sql":             "ATTACH DATABASE pg ENGINE = PostgreSQL('h', 'd', 'u', 'hunter2')",
		"user_defined/function_f.sql": "CREATE FUNCTION f AS x -> HMAC('md5', x, 'hunter2')",
	})
	for _, standalone := range []bool{true, false} {
		schema := extracttest.Schema(t, dir, standalone)
		if shown := fmt.Sprint(schema.Script(), schema.Notes, schema.Unreadable); strings.Contains(shown, "hunter2") {
			t.Error(shown)
		}
	}
	notes := extracttest.Schema(t, dir, false).Notes
	for _, name := range []string{"sealed", "queue", "bucket", "far", "prices", "database pg", "function f"} {
		if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, name+" has '[HIDDEN]'") }) {
			t.Errorf("no note on %s in %q", name, notes)
		}
	}
}
