// Package buckets_test reads from a real S3 server, SeaweedFS, what real ClickHouse has backed up.
package buckets_test

import (
	"flag"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/integration/clickhouse"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	_ "github.com/mergetree/mergetree/store/s3"
)

const root = "../.."

var all = flag.Bool("all", false, "run the SQL tests of every fixture, and not only the usual ones")

// usual are the fixtures that CI has time for.
var usual = []string{
	"testdata/shop", "index/testdata/keys.zip", "index/testdata/skipping.zip", "internal/scan/testdata/chain.zip",
	"internal/scan/testdata/history.zip", "internal/scan/final/testdata/replacing.zip",
	"internal/storage/column/testdata/containers.zip", "internal/storage/column/testdata/semi.zip",
}

// asDirectory are the fixtures whose answers tell of what a BACKUP leaves out. Their data
// directories are uploaded instead.
var asDirectory = []string{
	// The patches of lightweight updates.
	"internal/scan/testdata/history.zip", "index/testdata/changes.zip", "optimize/projection/testdata/projected.zip",
	// The rows of Join and Set tables, paths, detached parts, and the layout of definitions.
	"internal/planner/dictsource/testdata/dictionaries.zip", "internal/planner/system/testdata/catalog.zip",
	"internal/planner/system/testdata/definitions.zip", "internal/writer/extract/testdata/frozen.zip",
}

// answersByFixture returns the SQL tests, by their fixture's path from the top of the repository.
func answersByFixture(t *testing.T) map[string][]*golden.File {
	found := map[string][]*golden.File{}
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".answers" {
			return err
		}
		file, err := golden.Read(path.Join(root, name))
		if err == nil && file.Fixture != "" {
			if name := strings.TrimPrefix(filepath.ToSlash(file.Fixture), root+"/"); *all || slices.Contains(usual, name) {
				found[name] = append(found[name], file)
			}
		}
		return err
	}))
	return found
}

// backUp has ClickHouse make a BACKUP of a fixture.
func backUp(t *testing.T, files fs.FS) fs.FS {
	scratch := t.TempDir()
	session, err := clickhouse.OpenCopy(scratch, files, clickhouse.FullDisk)
	check(t, err)
	defer session.Close()
	_, err = session.Query("BACKUP ALL EXCEPT DATABASES system, information_schema, INFORMATION_SCHEMA TO File('uploaded')", "Null")
	check(t, err)
	return os.DirFS(filepath.Join(clickhouse.DataDir(scratch), "backups", "uploaded"))
}

// failingProxy stands before the server, and fails one request in 20, in each passing way in turn.
func failingProxy(t *testing.T, endpoint string) *fakestore.Server {
	target, err := url.Parse(endpoint)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target) // which keeps the Host that was signed
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	faults := []fakestore.Fault{fakestore.Throttle, fakestore.Fail, fakestore.Hangup, fakestore.Cut}
	server := fakestore.Wrap(t, proxy)
	server.SetFaults(func(n int, _ *http.Request) fakestore.Fault {
		if n%20 != 19 {
			return fakestore.None
		}
		return faults[n/20%len(faults)]
	})
	return server
}

func inBucket(endpoint, key string) catalog.Config {
	return catalog.Config{Path: "s3://" + bucketName + "/" + key, Access: bucket.Access{
		Endpoint: endpoint, Region: region, AccessKeyID: keyID, SecretAccessKey: secretKey, Timeout: 3 * time.Second,
	}}
}

func TestSeaweed(t *testing.T) {
	server := startSeaweed(t)
	t.Run("answers", func(t *testing.T) { testAnswers(t, server) })
	t.Run("access", func(t *testing.T) { testAccess(t, server) })
}

func testAnswers(t *testing.T, server *seaweed) {
	answers := answersByFixture(t)
	uploads := map[string]fs.FS{}
	for name := range answers {
		if uploads[name] = fixture.FS(t, path.Join(root, name)); !slices.Contains(asDirectory, name) {
			uploads[name] = backUp(t, uploads[name])
		}
	}
	server.makeBucket(t)
	proxy := failingProxy(t, server.endpoint)
	for name, files := range answers {
		t.Run(name, func(t *testing.T) {
			key := strings.TrimSuffix(name, ".zip")
			server.upload(t, key, uploads[name])
			for _, file := range files {
				sqltest.OpenPlace(t, inBucket(server.endpoint, key)).Check(file)
				sqltest.OpenPlace(t, inBucket(proxy.URL, key)).Check(file)
			}
		})
	}
	if requests, _, _ := proxy.Counts(); requests < 100 {
		t.Errorf("only %d requests went through the proxy", requests)
	}
}
