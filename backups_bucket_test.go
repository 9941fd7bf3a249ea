package mergetree_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	_ "github.com/mergetree/mergetree/store/https"
	_ "github.com/mergetree/mergetree/store/s3"
)

// expectInStore serves the files, and fails if a query takes over most requests or any matches forbidden.
func (p place) expectInStore(scheme bucket.Scheme, key, query, want string, most int, forbidden string) {
	p.Helper()
	for _, file := range p.files {
		file.ModTime = time.Unix(1e9, 0)
	}
	store := fakestore.New(p.T, p.files)
	var requests []string
	store.SetFaults(func(_ int, r *http.Request) (none fakestore.Fault) {
		requests = append(requests, r.Method+" "+r.URL.Path+" "+r.URL.Query().Get("prefix"))
		return none
	})
	place{T: p.T}.expect(store.DSN(scheme, key), query, want)
	store.SetFaults(nil)
	if len(requests) > most || forbidden != "" && slices.ContainsFunc(requests, regexp.MustCompile(forbidden).MatchString) {
		p.Errorf("%s: %s made %d requests:\n%s", key, query, len(requests), strings.Join(requests, "\n"))
	}
}

func (p place) zip(dir string) {
	var out bytes.Buffer
	var failures []error
	w := zip.NewWriter(&out)
	for _, name := range p.below(dir) {
		member, err := w.Create(name)
		if err == nil {
			_, err = io.WriteString(member, p.read(dir+"/"+name))
		}
		failures = append(failures, err)
	}
	if err := errors.Join(append(failures, w.Close())...); err != nil {
		p.Fatal(err)
	}
	p.write(dir+".zip", out.String())
}

func TestBackupsInAStore(t *testing.T) {
	p := loadPlace(t, "testdata/cluster.zip")
	const total = "SELECT sum(n) FROM stock FINAL"
	p.zip("backups/second")
	for _, scheme := range []bucket.Scheme{bucket.S3, bucket.HTTPS} {
		p.expectInStore(scheme, "backups/second", "SELECT count() FROM system.columns WHERE database = 'shop'", "4", 7, "/data/")
		p.expectInStore(scheme, "backups/second", total, "3100", 25, "")
		p.expectInStore(scheme, "backups/second.zip", total, "3100", 4, "")
		p.expectInStore(scheme, "backups/second.tar.xz", total, "3100", 4, "")
	}
}

func TestClusterInAStore(t *testing.T) {
	p := newCluster(t)
	p.backUpOnCluster(map[string]string{"1/replicas/1": "first", "1/replicas/2": "first", "2/replicas/1": "second"})
	p.expectInStore(bucket.S3, "b", ofSpread, bothShards, 60, "names")
}

func TestBaseInAStoreIsFoundByItsName(t *testing.T) {
	p := loadPlace(t, "internal/storage/catalog/testdata/backups.zip")
	p.expectInStore(bucket.S3, "backups/wednesday", "SELECT sum(k) FROM t", "6", 28, "whole| backups/$")
	p.expectInStore(bucket.HTTPS, "backups/wednesday", "SELECT sum(k) FROM t", "6", 28, "whole")
	p.move("backups/monday", "backups/renamed")
	p.expectInStore(bucket.S3, "backups/wednesday", "SELECT sum(k) FROM t", "error: name it with the DSN key base_backup", 100, "whole|renamed")
}

func TestToolBackupInAStore(t *testing.T) {
	p := newToolPlace(t)
	tables := []object{{"database": "shop", "table": "my-stock"}}
	for i := range 1000 {
		tables = append(tables, object{"database": "shop", "table": fmt.Sprint("t", i)})
	}
	p.link("all_1_1_1", "r/mon", "default")
	p.describe("r/mon", object{"data_format": "directory"}, object{"parts": object{"default": []object{{"name": "all_1_1_1"}}}})
	p.describe("r/tue", object{"required_backup": "mon", "data_format": "tar", "tables": tables}, object{
		"parts": object{"default": []object{{"name": "all_1_1_1", "required": true}, {"name": "all_2_2_1"}}},
		"files": object{"default": []string{p.pack("r/tue", "default_all_2_2_1.tar", p.filesOf("all_2_2_1"))}},
	})
	for _, scheme := range []bucket.Scheme{bucket.S3, bucket.HTTPS} {
		p.expectInStore(scheme, "r/tue", "SELECT count() FROM system.tables WHERE database = 'shop'", "1001", 8, "shadow|metadata/shop")
		p.expectInStore(scheme, "r/tue", stockTotal, "3100", 36, " r/$")
	}
}

// Wherever a silent store holds up one query, another that needs the same files can be cancelled.
func TestNoQueryIsStuckBehindAnother(t *testing.T) {
	tool := newToolPlace(t)
	tool.describe("r/mon", object{"data_format": "tar"}, object{
		"parts": object{"default": []object{{"name": "all_2_2_1"}}},
		"files": object{"default": []string{tool.pack("r/mon", "default_all_2_2_1.tar", tool.filesOf("all_2_2_1"))}},
	})
	tool.zip("backups/second")
	chain, disks := loadPlace(t, "internal/storage/catalog/testdata/backups.zip"), loadPlace(t, "testdata/objects.zip")
	for _, test := range []struct {
		files      fs.FS
		key, query string
	}{
		{tool.files, "r/mon", stockTotal},
		{tool.files, "backups/second.zip", "SELECT sum(n) FROM stock FINAL"},
		{chain.files, "backups/wednesday", "SELECT sum(k) FROM t"},
		{disks.files, "", sumOf + "tiered"},
	} {
		t.Run(test.key, func(t *testing.T) {
			store := fakestore.New(t, test.files)
			for answered := 0; cancelBehindAnother(t, store, test.key, test.query, answered); {
				answered += 1 + answered/8
			}
		})
	}
}

// cancelBehindAnother has the store fall silent after some requests, and reports whether the query needed more.
func cancelBehindAnother(t *testing.T, store *fakestore.Store, key, query string, answered int) bool {
	silent, firstEnded, secondEnded := make(chan struct{}), make(chan error, 1), make(chan error, 1)
	store.SetFaults(func(n int, _ *http.Request) fakestore.Fault {
		if n < answered {
			return fakestore.None
		}
		if n == answered {
			close(silent)
		}
		return fakestore.Silence
	})
	db := open(t, store.DSN(bucket.S3, key))
	defer db.Close()
	first, cancelFirst := context.WithCancel(t.Context())
	defer cancelFirst()
	go func() { firstEnded <- db.QueryRowContext(first, query).Scan(new(string)) }()
	select {
	case <-silent:
	case err := <-firstEnded:
		if err != nil {
			t.Error(err)
		}
		return false
	}
	second, cancelSecond := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancelSecond()
	go func() { secondEnded <- db.QueryRowContext(second, query).Scan(new(string)) }()
	select {
	case <-secondEnded:
	case <-time.After(3 * time.Second):
		t.Errorf("stuck after %d requests", answered)
		return false
	}
	return true
}
