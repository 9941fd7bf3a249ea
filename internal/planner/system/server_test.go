package system_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// The embedded ClickHouse that makes the fixtures records no configuration and forgets dropped
// tables, so these files are written out. The answers are those that it gave with them.

const recordedConfig = `<clickhouse>
<macros><shard>01</shard></macros>
<remote_servers>
	<main><shard><weight>3</weight><internal_replication>true</internal_replication>
		<replica><host>localhost</host><port>9000</port><user>u</user><default_database>dd</default_database></replica></shard></main>
	<two><node><host>127.0.0.1</host><port>9000</port></node></two>
</remote_servers>
<graphite_rollup>
	<version_column_name>Version</version_column_name>
	<pattern><regexp>^a\.</regexp><function>max</function>
		<retention><age>0</age><precision>10</precision></retention><retention><age>3600</age><precision>60</precision></retention></pattern>
	<default><function>avg</function><retention><age>0</age><precision>1</precision></retention></default>
	<pattern><rule_type>plain</rule_type><regexp>\.sum$</regexp><function>SUM</function></pattern>
	<pattern><rule_type>tag_list</rule_type><regexp>nm; b=2;a=1</regexp><retention><age>5</age><precision>7</precision></retention></pattern>
	<pattern><rule_type>tag_list</rule_type><regexp>b=2;a=1</regexp><function>min</function></pattern>
	<pattern><rule_type>tag_list</rule_type><regexp>nm</regexp><function>min</function></pattern>
	<pattern><rule_type>tagged</rule_type><regexp>x</regexp><function>quantile(0.5)</function></pattern>
</graphite_rollup>
</clickhouse>`

const (
	graphiteTable = "ATTACH TABLE _ (Path String, Time DateTime, Value Float64, Version UInt32) ENGINE = GraphiteMergeTree('graphite_rollup') ORDER BY Path"
	droppedFile   = "metadata_dropped/app.gone.00000000-0000-4000-8000-00000000000c.sql"
)

func openFiles(t *testing.T, texts map[string]string) *sqltest.DB {
	t.Helper()
	files := fstest.MapFS{"metadata/default.sql": {Data: []byte("ATTACH DATABASE default ENGINE = Ordinary")}}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return sqltest.OpenFS(t, files)
}

func checkAnswers(t *testing.T, db *sqltest.DB, answers map[string]string) {
	t.Helper()
	for query, want := range answers {
		if got := strings.ReplaceAll(db.Text(query), "\t", "|"); strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s\ngot\n%s\nwant\n%s", query, got, want)
		}
	}
}

func TestRecordedConfiguration(t *testing.T) {
	db := openFiles(t, map[string]string{
		"preprocessed_configs/config.xml": recordedConfig, "metadata/default/g.sql": graphiteTable, "metadata/default/g2.sql": graphiteTable,
		droppedFile: "ATTACH TABLE _ UUID '00000000-0000-4000-8000-00000000000c' (`s` String) ENGINE = MergeTree ORDER BY s",
	})
	checkAnswers(t, db, map[string]string{
		"SELECT getMacro('shard')":            "01",
		"SELECT * FROM system.dropped_tables": "app|gone|00000000-0000-4000-8000-00000000000c|MergeTree|" + droppedFile,
		"SELECT * EXCEPT is_local FROM system.clusters": `
main|1||3|1|1|localhost|127.0.0.1|9000|u|dd
two|1||1|0|1|127.0.0.1|127.0.0.1|9000|default|`,
		"SELECT DISTINCT config_name, t.database, t.table FROM system.graphite_retentions ARRAY JOIN Tables AS t ORDER BY 3": `
graphite_rollup|default|g
graphite_rollup|default|g2`,
		"SELECT rule_type, regexp, function, age, precision, priority, is_default FROM system.graphite_retentions": `
all|^a\.|max|3600|60|1|0
all|^a\.|max|0|10|1|0
plain|\.sum$|sum|0|0|2|0
tagged|^nm\?(.*&)? b=2&(.*&)?a=1(&.*)?$||5|7|3|0
tagged|[\?&]a=1&(.*&)?b=2(&.*)?$|min|0|0|4|0
tagged|^nm\?|min|0|0|5|0
tagged|x|quantile|0|0|6|0
all||avg|0|1|65535|1`,
	})
}

func TestUnrecordedRollupIsAnError(t *testing.T) {
	db := openFiles(t, map[string]string{"metadata/default/g.sql": graphiteTable})
	if _, _, err := db.Run("SELECT * FROM system.graphite_retentions", "TSV"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestDisks(t *testing.T) {
	db := openFiles(t, map[string]string{"preprocessed_configs/config.xml": `<clickhouse><storage_configuration><disks>
		<far><path>/mnt/far/</path></far>
		<near><path>/var/lib/clickhouse/near/</path></near>
		<sealed><type>encrypted</type><disk>near</disk><path>sealed/</path><key>sixteen byte key</key></sealed>
		<bucket><type>s3</type></bucket>
		<cached><type>cache</type><disk>bucket</disk></cached>
	</disks></storage_configuration></clickhouse>`})
	checkAnswers(t, db, map[string]string{"SELECT name, path, type, is_encrypted, is_remote FROM system.disks WHERE name != 'default'": `
bucket|disks/bucket/|ObjectStorage|0|1
cached|disks/bucket/|ObjectStorage|0|1
far||Local|0|0
near|near/|Local|0|0
sealed|near/sealed/|Local|1|0`})
}

// ClickHouse shows the key, and cuts a key's expression at its commas.
func TestDepartures(t *testing.T) {
	checkAnswers(t, sqltest.Open(t, "testdata/catalog.zip"), map[string]string{
		"SELECT command FROM system.mutations WHERE NOT is_done": "(DELETE WHERE title = decrypt('aes-128-ecb', '[HIDDEN]'))",
	})
	db := openFiles(t, map[string]string{"metadata/default/t.sql": "ATTACH TABLE _ (a UInt8, b UInt8) ENGINE = MergeTree ORDER BY greatest(a, b)"})
	checkAnswers(t, db, map[string]string{"SHOW INDEXES FROM t": "t|1|PRIMARY|1|greatest(a, b)|A|0|\\N|\\N|\\N|PRIMARY|||YES|"})
}

func TestMutationFiles(t *testing.T) {
	const header = "format version: 1\ncreate time: 2020-01-02 03:04:05\ncommands: "
	db := openFiles(t, map[string]string{
		"metadata/default/t.sql":         "ATTACH TABLE _ (a UInt8, b UInt8) ENGINE = MergeTree ORDER BY a",
		"data/default/t/mutation_9.txt":  header + "UPDATE a = 1, b = 2 WHERE 1, DROP COLUMN c\n", // as older releases write it
		"data/default/t/mutation_10.txt": header + "(DELETE WHERE a = 'secret\n",
	})
	checkAnswers(t, db, map[string]string{"SELECT mutation_id, command, create_time, read_error FROM system.mutations": `
mutation_9.txt|(UPDATE a = 1, b = 2 WHERE 1)|2020-01-02 03:04:05|
mutation_9.txt|(DROP COLUMN c)|2020-01-02 03:04:05|
mutation_10.txt||2020-01-02 03:04:05|corrupt data: table default.t, file mutation_10.txt: its commands cannot be parsed`})
}

func TestModificationTimes(t *testing.T) {
	dir := fixture.Dir(t, "testdata/catalog.zip")
	for path, day := range map[string]int{"1/visits.sql": 2, "2/202601_1_1_0": 3} {
		at := time.Date(2026, time.March, day, 4, 5, 6, 0, time.UTC)
		if err := os.Chtimes(filepath.Join(dir, "store/000/00000000-0000-4000-8000-00000000000"+path), at, at); err != nil {
			t.Fatal(err)
		}
	}
	checkAnswers(t, sqltest.OpenFS(t, os.DirFS(dir)), map[string]string{
		"SELECT toTimeZone(metadata_modification_time, 'UTC') FROM system.tables WHERE name = 'visits'": "2026-03-02 04:05:06",
		"SELECT toTimeZone(modification_time, 'UTC') FROM system.parts WHERE name = '202601_1_1_0'":     "2026-03-03 04:05:06",
	})
}

func TestListedTableFunctionsExist(t *testing.T) {
	db := sqltest.Open(t, "")
	for name := range strings.FieldsSeq(db.Text("SELECT name FROM system.table_functions WHERE name != 'view'")) {
		if _, _, err := db.Run("SELECT 1 FROM "+name+"(1, 2) LIMIT 1", "Null"); err != nil && strings.HasSuffix(err.Error(), "table function "+name) {
			t.Error(err)
		}
	}
}
