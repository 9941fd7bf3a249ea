package remote_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

const roundTrip = 20 * time.Millisecond

// A slowFolder is a bucket that takes roundTrip for each request, which is no real time under synctest.
type slowFolder struct{ files fs.FS }

func (s slowFolder) List(_ context.Context, prefix string, visit func(bucket.Object) error) error {
	time.Sleep(roundTrip)
	entries, _ := fs.ReadDir(s.files, path.Clean(prefix)) // a missing folder is an empty listing
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil {
			err = visit(bucket.Object{Key: prefix + entry.Name(), Folder: entry.IsDir(), Size: info.Size(), Version: "1"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s slowFolder) Stat(ctx context.Context, key string) (bucket.Object, error) {
	_, object, err := s.Get(ctx, key, 0, 0)
	return object, err
}

func (s slowFolder) Get(_ context.Context, key string, off, n int64) (io.ReadCloser, bucket.Object, error) {
	time.Sleep(roundTrip)
	data, err := fs.ReadFile(s.files, key)
	if err != nil {
		return nil, bucket.Object{}, errors.Join(fs.ErrNotExist, err)
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(data), off, n)), bucket.Object{Key: key, Size: int64(len(data)), Version: "1"}, nil
}

func (slowFolder) Close() error { return nil }

func TestNoQueryWaitsForEachPartInTurn(t *testing.T) {
	const parts = 30
	b := newBackup(t, `CREATE TABLE t (k UInt32, p UInt8, u UInt32, at DateTime('UTC'), INDEX times at TYPE minmax)
		ENGINE = ReplacingMergeTree PARTITION BY p ORDER BY k SETTINGS min_bytes_for_wide_part = 0, index_granularity = 8;
		INSERT INTO t SELECT number, number % 30, intHash32(number), number FROM numbers(900);
		DELETE FROM t WHERE k = 7;
		ALTER TABLE t ADD COLUMN later UInt64 DEFAULT k + u`)
	// These tests link no client of Google.
	bucket.Register(bucket.GCS, func(context.Context, bucket.Address) (bucket.Bucket, error) { return slowFolder{os.DirFS(b.root)}, nil })
	for _, query := range []string{
		"SELECT sum(u) FROM t WHERE k > 100",
		"SELECT sum(u) FROM t FINAL",
		"SELECT sum(later) FROM t",
		"SELECT min(k) + max(k) FROM t",
		"SELECT u FROM t ORDER BY at DESC LIMIT 1",
		"SELECT sum(u) FROM t SETTINGS salvage = 1",
		"SELECT max((partition, marks, read_error)) FROM system.parts",
		"SELECT max((total_marks, read_error)) FROM system.tables",
	} {
		query = "SELECT toString(tuple(*)) FROM (" + query + ")"
		want, _ := coldQuery(t, b.root+"/backup", query)
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			got, _ := coldQuery(t, "gs://bucket/backup?anonymous=1&max_threads=1", query)
			if trips := time.Since(start) / roundTrip; got != want || trips >= parts {
				t.Errorf("%s: got %s after %d round trips, want %s", query, got, trips, want)
			}
		})
	}
}
