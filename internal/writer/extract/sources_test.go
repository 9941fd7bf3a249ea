package extract_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/extracttest"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/writer/extract"
	_ "github.com/mergetree/mergetree/store/s3"
)

const (
	places    = "../../../testdata/"
	firstUUID = "aaa/aaaaaaaa-0000-4000-8000-000000000001"
)

func TestEachKindOfSource(t *testing.T) {
	for _, c := range []struct{ name, fixture, dsn string }{
		{"backup", "cluster", "backups/first"},
		{"archive with a pending rename", "cluster", "backups/second.tar.xz"},
		{"patch parts", "cluster", "."},
		{"two disks", "places", ".?disk.cold=cold"},
		{"freeze", "places", "shadow/altered?table=t"},
		{"table's folder", "cluster", "store/" + firstUUID + "?table=t"},
		{"lone part", "cluster", "store/" + firstUUID + "/all_1_1_0?table=t"},
		{"object disks", "objects", ".?trust_config=1"},
		{"encrypted disks and columns", "encrypted", ".?trust_config=1"},
		{"encrypted backup", "encrypted", "backups/second.tar?trust_config=1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(fixture.Dir(t, places+c.fixture+".zip"))
			want := contents(open(t, c.dsn))
			for _, request := range extracttest.Requests {
				db, _ := extracted(t, c.dsn, request)
				extracttest.Compare(t, contents(db), want)
			}
		})
	}
}

func TestBackupInABucket(t *testing.T) {
	store := fakestore.New(t, fixture.FS(t, places+"cluster.zip"))
	dir, _ := extracttest.Make(t, store.DSN(bucket.S3, "backups/first"), extract.Request{})
	expect(t, open(t, dir), map[string]string{"SELECT count(), sum(n) FROM shop.stock FINAL": "2\t12"})
	expectNowhere(t, dir, fakestore.Secret, fakestore.KeyID, store.URL)
}

func TestShardsAreNotMixed(t *testing.T) {
	t.Chdir(fixture.Dir(t, places+"cluster.zip"))
	const dsn = "backups/first?shard=backups/second"
	for _, dsn := range []string{dsn, dsn + "&salvage=1"} {
		_, err := extract.Run(t.Context(), extracttest.Open(t, dsn), extract.Request{Target: filepath.Join(t.TempDir(), "x")})
		if err == nil || !strings.Contains(err.Error(), "shop.stock: it has other rows on each shard") {
			t.Errorf("%s: got %v", dsn, err)
		}
	}
	db, _ := extracted(t, dsn, extract.Request{Names: []string{"shop.names"}}) // which both have in full
	expect(t, db, map[string]string{"SELECT groupArray(name) FROM shop.names": "['one','two']"})

	first, _ := extracttest.Make(t, "backups/first", extract.Request{})
	second, _ := extracttest.Make(t, "backups/second", extract.Request{})
	expect(t, open(t, first+"?shard="+second), map[string]string{"SELECT count(), sum(n) FROM shop.stock FINAL": "4\t3112"})
}

func TestSalvage(t *testing.T) {
	dir := fixture.Dir(t, source)
	parts := strings.Fields(open(t, dir).Text("SELECT path FROM system.parts WHERE table IN ('users', 'wide') AND active ORDER BY table, name"))
	write(t, filepath.Join(parts[0], "primary.cidx"), "")
	write(t, filepath.Join(parts[1], "data.bin"), "")
	write(t, filepath.Join(parts[2], "checksums.txt"), "")
	request := extract.Request{Target: filepath.Join(t.TempDir(), "x"), Names: []string{"shop.users", "shop.wide"}}
	_, err := extract.Run(t.Context(), extracttest.Open(t, dir), request)
	if !errors.Is(err, mergetree.ErrCorrupt) || !strings.Contains(err.Error(), "salvage=1") {
		t.Errorf("without salvage: got %v", err)
	}

	db, report := extracted(t, dir+"?salvage=1", request)
	expect(t, db, map[string]string{"SELECT count(), max(name) FROM shop.users WHERE id >= 40": "60\tfirst", "SELECT count(), uniqMerge(users) FROM shop.wide": "30\t31"})
	lost := map[string]int{}
	for _, loss := range report.Lost {
		lost[loss.Part] += loss.Rows
	}
	if len(lost) != 1 || lost["all_2_2_1"] != 50 {
		t.Errorf("lost %v", lost)
	}
	expectNote(t, report, "FINAL on shop.users may give rows that the lost ones replaced")
}

func TestSalvageLeavesOutATableThatItCannotRead(t *testing.T) {
	dir := fixture.Dir(t, places+"encrypted.zip")
	db, report := extracted(t, dir+"?salvage=1&encryption_key=00112233445566778899aabbccddeeff", extract.Request{Names: []string{"earlier", "rotated"}})
	expect(t, db, map[string]string{"SHOW TABLES": "earlier"})
	if len(report.Lost) != 1 || report.Lost[0].Table != "default.rotated" {
		t.Errorf("lost %+v", report.Lost)
	}
}

func TestNoKeyReachesTheExtract(t *testing.T) {
	dir, _ := extracttest.Make(t, fixture.Dir(t, places+"encrypted.zip")+"?trust_config=1", extract.Request{})
	expectNowhere(t, dir, "00112233445566778899aabbccddeeff", "second key", "third key", "key of a column", "twelve bytes", "GCM_SIV")
}

func TestNoSecretOfTheServerReachesTheExtract(t *testing.T) {
	dir := fixture.Dir(t, source)
	users, _ := filepath.Glob(filepath.Join(dir, "store/*/*/users.sql"))
	definition, err := os.ReadFile(users[0])
	if err != nil {
		t.Fatal(err)
	}
	write(t, users[0], strings.Replace(string(definition), "`version` UInt8", "`version` UInt8, `sign` String DEFAULT hex(HMAC('md5', name, 'hunter2'))", 1))
	for name, text := range map[string]string{
		"queue":  "ATTACH TABLE _ (a UInt8) ENGINE = Kafka SETTINGS kafka_broker_list = 'h', kafka_sasl_password = 'hunter2'",
		"far":    "ATTACH TABLE _ (a UInt8) ENGINE = MySQL('h', 'd', 't', 'u', 'hunter2')",
		"opened": "ATTACH VIEW _ (a String) AS SELECT decrypt('aes-128-ecb', name, 'hunter2hunter2xx') AS a FROM shop.users",
		"prices": "CREATE DICTIONARY _ (k UInt64, a UInt8) PRIMARY KEY k SOURCE(MYSQL(HOST 'h' PASSWORD 'hunter2' TABLE 't')) LIFETIME(0) LAYOUT(FLAT())",
	} {
		write(t, filepath.Join(filepath.Dir(users[0]), name+".sql"), text)
	}
	write(t, filepath.Join(dir, "metadata/pg.sql"), "ATTACH DATABASE pg ENGINE = PostgreSQL('h', 'd', 'u', 'hunter2')")
	write(t, filepath.Join(dir, "user_defined/function_signed.sql"), "CREATE FUNCTION signed AS x -> HMAC('md5', x, 'hunter2')")
	write(t, filepath.Join(dir, "access/1.sql"), "ATTACH USER u IDENTIFIED WITH plaintext_password BY 'hunter2'")
	write(t, filepath.Join(dir, "preprocessed_configs/users.xml"), "<clickhouse><users><default><password>hunter2</password></default></users></clickhouse>")
	write(t, filepath.Join(dir, "preprocessed_configs/config.xml"), `<clickhouse><timezone>UTC</timezone>
		<macros><region>north</region><s3_secret>hunter2</s3_secret><mirror>https://u:hunter2@h/</mirror></macros>
		<remote_servers><c><secret>hunter2</secret><shard><replica><host>localhost</host><port>9000</port><password>hunter2</password></replica></shard></c></remote_servers>
	</clickhouse>`)

	target, report := extracttest.Make(t, dir, extract.Request{})
	expectNowhere(t, target, "hunter2")
	if notes := strings.Join(report.Notes, "\n"); strings.Contains(notes, "hunter2") {
		t.Error(notes)
	}
	expectNote(t, report, "shop.opened has '[HIDDEN]'")
	const signs = "SELECT uniqExact(sign), min(sign) FROM shop.users" // which no part of the source stores
	expect(t, open(t, target), map[string]string{
		signs: open(t, dir).Text(signs), "SELECT * FROM system.macros": "region\tnorth", "SELECT engine FROM system.tables WHERE name IN ('queue', 'far')": "Null",
	})
}
