package remote_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
)

// slowStore serves a backup at 20 ms a request.
func slowStore(b *testing.B, from backup) *fakestore.Store {
	store := fakestore.New(b, os.DirFS(from.root))
	store.SetDelay(20 * time.Millisecond)
	return store
}

// benchmarkQuery starts cold each time.
func benchmarkQuery(store *fakestore.Store, from backup, query string) func(*testing.B) {
	return func(b *testing.B) {
		var stats mergetree.Stats
		for b.Loop() {
			_, stats = coldQuery(b, store.DSN(bucket.S3, "backup"), query)
		}
		b.ReportMetric(float64(stats.Requests), "requests")
		b.ReportMetric(100*float64(stats.BytesFetched)/float64(from.bytes), "%fetched")
	}
}

// BenchmarkTable reads a table of 50 parts and 10 million rows.
func BenchmarkTable(b *testing.B) {
	from := newBackup(b, events(50, 200_000, "min_bytes_for_wide_part = 0"))
	store := slowStore(b, from)
	b.Run("LookUp", benchmarkQuery(store, from, "SELECT toString(tuple(*)) FROM events WHERE id = 35000007"))
	b.Run("Filter", benchmarkQuery(store, from, "SELECT max(note) FROM events WHERE amount < 10000"))
	b.Run("Final", benchmarkQuery(store, from, "SELECT sum(amount) FROM events FINAL"))
	b.Run("Scan", benchmarkQuery(store, from, "SELECT toString((sum(id), max(at), max(kind), sum(amount), max(note))) FROM events"))
	b.Run("Download", func(b *testing.B) {
		for b.Loop() {
			check(b, download(b, store, os.DirFS(from.root)))
		}
	})
}

// download fetches all files into memory and drops them, 64 ranges of 4 MiB at a time.
func download(b *testing.B, store *fakestore.Store, files fs.FS) error {
	const piece = 4 << 20
	client, err := bucket.Open(b.Context(), store.Address(bucket.S3))
	check(b, err)
	var group errgroup.Group
	group.SetLimit(64)
	err = fs.WalkDir(files, ".", func(key string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		for off := int64(0); err == nil && off < info.Size(); off += piece {
			group.Go(func() error {
				body, _, err := client.Get(b.Context(), key, off, piece)
				if err != nil {
					return err
				}
				_, err = io.ReadFull(body, make([]byte, min(piece, info.Size()-off)))
				return errors.Join(err, body.Close())
			})
		}
		return err
	})
	return errors.Join(err, group.Wait(), client.Close())
}

// BenchmarkTables lists a backup of 1,000 tables.
func BenchmarkTables(b *testing.B) {
	from := newBackup(b, tables(1000))
	store := slowStore(b, from)
	b.Run("Names", benchmarkQuery(store, from, "SELECT count(name) FROM system.tables WHERE database = 'default'"))
	b.Run("Engines", benchmarkQuery(store, from, "SELECT max(engine) FROM system.tables WHERE database = 'default'"))
}
