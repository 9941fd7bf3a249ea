package disks_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	_ "github.com/mergetree/mergetree/store/azblob"
	_ "github.com/mergetree/mergetree/store/https"
	_ "github.com/mergetree/mergetree/store/s3"
)

// The root package's tests have the objects in folders. These have them in a store on loopback.

const configFile = "preprocessed_configs/config.xml"

// A server is a data directory whose objects have been moved to a store.
type server struct {
	*testing.T
	files, objects fstest.MapFS
	store          *fakestore.Store
}

func newServer(t *testing.T, name string) server {
	files, err := fixture.Load("../../../testdata/" + name + ".zip")
	if err != nil {
		t.Fatal(err)
	}
	s := server{T: t, files: files, objects: fstest.MapFS{}}
	for name, file := range maps.Clone(files) {
		if key, ok := strings.CutPrefix(name, "mnt/bucket/"); ok {
			s.objects[key] = file
			delete(files, name)
		}
	}
	s.store = fakestore.New(t, s.objects)
	return s
}

// record replaces the settings of a disk.
func (s server) record(disk, settings string) {
	element := regexp.MustCompile("<" + disk + ">.*</" + disk + ">")
	s.files[configFile].Data = element.ReplaceAllLiteral(s.files[configFile].Data, fmt.Appendf(nil, "<%s>%s</%[1]s>", disk, settings))
}

func (s server) recordS3(disk, kind, prefix string) {
	s.record(disk, fmt.Sprintf("<type>%s</type><endpoint>%s/%s/%s</endpoint><region>%s</region><access_key_id>%s</access_key_id><secret_access_key>%s</secret_access_key>",
		kind, s.store.URL, fakestore.Bucket, prefix, fakestore.Region, fakestore.KeyID, fakestore.Secret))
}

// storeKeys returns the DSN keys that open the store as S3.
func (s server) storeKeys() string {
	_, keys, _ := strings.Cut(s.store.DSN(bucket.S3, ""), "?")
	return keys
}

func (s server) webURL(key string) string { return s.store.Address(bucket.HTTPS).Endpoint + "/" + key }

// expect compares the sum of a table's column v with want, or the error with what follows "error: ".
func (s server) expect(dsn, table, want string) {
	s.Helper()
	got, err := s.sum(dsn, table)
	piece, failing := strings.CutPrefix(want, "error: ")
	if failing != (err != nil) || failing && !strings.Contains(err.Error(), piece) || !failing && got != want {
		s.Errorf("%s: %s\ngot  %q, %v\nwant %s", dsn, table, got, err, want)
	}
	if text := fmt.Sprint(err); strings.Contains(text, fakestore.Secret) || strings.Contains(text, fakestore.KeyID) {
		s.Errorf("%s: %s shows a secret: %v", dsn, table, err)
	}
}

func (s server) sum(dsn, table string) (sum string, err error) {
	config, err := mergetree.ParseDSN(dsn)
	if err != nil {
		return "", err
	}
	config.FS = s.files
	connector, err := mergetree.NewConnector(config)
	if err != nil {
		return "", err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	err = db.QueryRow("SELECT sum(v) FROM " + table).Scan(&sum)
	return sum, err
}

func TestObjectsInABucket(t *testing.T) {
	s := newServer(t, "objects")
	dsn := ".?objects=s3://backups&objects.rewritable=s3://backups/rewritable&objects.default.own=s3://backups/own&" + s.storeKeys()
	for table, sum := range map[string]string{"default.tiered": "435", "default.wide": "36", "default.log": "6", "default.own": "11", "away.t": "15"} {
		s.expect(dsn, table, sum)
	}
	s.expect(".?objects="+s.webURL("stubbed"), "default.wide", "36")
	s.expect(s.store.DSN(bucket.S3, "own"), "own", "11")
	s.expect(s.store.DSN(bucket.S3, "rewritable/folder"), "away.t", "15")
	s.expect("disks/stubbed/packed.tar?objects=s3://backups/stubbed&"+s.storeKeys(), "away.t", "15")
}

// Each object is lost in turn.
func TestNoLostObjectShortensAnAnswer(t *testing.T) {
	s := newServer(t, "objects")
	dsn := ".?objects=s3://backups/stubbed&objects.rewritable=s3://backups/rewritable&" + s.storeKeys()
	fetched := map[string]bool{}
	s.store.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
		if key := strings.TrimPrefix(r.URL.Path, "/backups/"); s.objects[key] != nil {
			fetched[key] = true
		}
		return fakestore.None
	})
	s.expect(dsn, "default.tiered", "435")
	if s.store.SetFaults(nil); len(fetched) < 10 {
		t.Fatalf("only these were fetched: %v", fetched)
	}
	for key := range fetched {
		lacking := s
		lacking.objects = maps.Clone(s.objects)
		delete(lacking.objects, key)
		lacking.store = fakestore.New(t, lacking.objects)
		if sum, err := lacking.sum(strings.ReplaceAll(dsn, s.store.URL, lacking.store.URL), "default.tiered"); err == nil && sum != "435" {
			t.Errorf("without %s (%q) the sum is %s", key, s.objects[key].Data, sum)
		}
	}
}

func TestRecordedEndpointsNeedTrust(t *testing.T) {
	s := newServer(t, "objects")
	s.recordS3("stubbed", "s3", "stubbed/")
	s.recordS3("rewritable", "s3_plain_rewritable", "rewritable/")
	for _, table := range []string{"default.tiered", "default.wide", "away.t"} {
		s.expect(".", table, "error: trust_config=1")
	}
	s.expect(".?trust_config=1", "(SELECT 1 AS v FROM system.disks WHERE name = 'cached' AND is_remote)", "1")
	if requests, _, _ := s.store.Counts(); requests > 0 {
		t.Errorf("%d requests were made", requests)
	}
	s.expect(".?trust_config=1", "default.tiered", "435")
	s.expect(".?trust_config=1", "away.t", "15")

	s.record("stubbed", fmt.Sprintf("<type>azure_blob_storage</type><endpoint>%s/%s/stubbed</endpoint><account_name>%s</account_name><account_key>%s</account_key>",
		s.store.Address(bucket.Azure).Endpoint, fakestore.Bucket, fakestore.Account, fakestore.Secret))
	s.expect(".?trust_config=1", "default.wide", "36")
}

func TestEncryptedDiskOverABucket(t *testing.T) {
	s := newServer(t, "encrypted")
	s.recordS3("stubbed", "s3", "")
	s.expect(".?trust_config=1", "tiered", "45")
	s.expect(".?objects.remote=s3://backups&"+s.storeKeys(), "tiered", "error: encryption_key")
	s.expect(".?encryption_key=00112233445566778899aabbccddeeff&objects.remote=s3://backups&"+s.storeKeys(), "tiered", "45")
}

func TestWebDisk(t *testing.T) {
	s := newServer(t, "objects")
	const folder = "store/aaa/aaaaaaaa-0000-4000-8000-000000000002" // of the table wide
	for name, file := range maps.Clone(s.objects) {
		if part, ok := strings.CutPrefix(name, "plain/folder/data/away/t/"); ok {
			s.objects["site/"+folder+"/"+part] = file
		}
	}
	addIndexes(t, s.objects, "site/"+folder)
	maps.DeleteFunc(s.files, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, "disks/") })
	s.record("stubbed", "<type>web</type><endpoint>"+s.webURL("site/")+"</endpoint>")

	s.expect(".", "default.wide", "error: trust_config=1")
	for _, key := range []string{"trust_config=1", "objects.stubbed=" + s.webURL("site"), "disk=" + s.webURL("site")} {
		s.expect(".?"+key, "default.wide", "15")
	}
	s.expect(s.webURL("site/"+folder)+"?table=t", "t", "15")

	for _, lost := range []string{"all_1_1_0/.index", "all_1_1_0/serialization.json", ".index"} {
		lacking := s
		lacking.objects = maps.Clone(s.objects)
		delete(lacking.objects, "site/"+folder+"/"+lost)
		lacking.store = fakestore.New(t, lacking.objects)
		lacking.expect(".?objects.stubbed="+lacking.webURL("site"), "default.wide", "error: ")
	}
}

// addIndexes lists a table's directories as clickhouse static-files-disk-uploader does.
func addIndexes(t *testing.T, files fstest.MapFS, dir string) {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		t.Fatal(err)
	}
	var index []byte
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); entry.IsDir() {
			index = fmt.Appendf(index, "%s\t1\n", entry.Name())
			addIndexes(t, files, name)
		} else {
			index = fmt.Appendf(index, "%s\t0\t%d\n", entry.Name(), len(files[name].Data))
		}
	}
	files[dir+"/.index"] = &fstest.MapFile{Data: index}
}
