package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
	_ "github.com/mergetree/mergetree/store/azblob"
	_ "github.com/mergetree/mergetree/store/gs"
	_ "github.com/mergetree/mergetree/store/https"
	_ "github.com/mergetree/mergetree/store/s3"
)

const (
	dataKey = "db/t/data.bin"
	oddKey  = "db/a%2Eb c+d&e=é?#.bin"
)

var (
	schemes  = []bucket.Scheme{bucket.S3, bucket.GCS, bucket.Azure, bucket.HTTPS}
	modified = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	data     = randomBytes(100_000)
)

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // which never fails
	return data
}

// A subject is one client, and a store of its own.
type subject struct {
	bucket.Bucket
	scheme bucket.Scheme
	fake   *fakestore.Store
	files  fstest.MapFS
}

func newSubject(t *testing.T, scheme bucket.Scheme, adjust func(*bucket.Address)) subject {
	files := fstest.MapFS{}
	for key, content := range map[string][]byte{dataKey: data, oddKey: []byte("odd"), "db/t/empty": nil, "db/u/x": {1}, "db2": {2}} {
		files[key] = &fstest.MapFile{Data: content, ModTime: modified}
	}
	fake := fakestore.New(t, files)
	fake.PageSize = 2
	address := fake.Address(scheme)
	if adjust != nil {
		adjust(&address)
	}
	b, err := bucket.Open(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return subject{b, scheme, fake, files}
}

// eachClient runs a test for every kind of store.
func eachClient(t *testing.T, adjust func(*bucket.Address), test func(*testing.T, subject)) {
	t.Parallel()
	for _, scheme := range schemes {
		t.Run(string(scheme), func(t *testing.T) {
			t.Parallel()
			test(t, newSubject(t, scheme, adjust))
		})
	}
}

func (s subject) read(ctx context.Context, key string, off, n int64) ([]byte, error) {
	body, _, err := s.Get(ctx, key, off, n)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

func (s subject) keys(ctx context.Context, prefix string) (keys []string, err error) {
	err = s.List(ctx, prefix, func(o bucket.Object) error {
		if keys = append(keys, o.Key); o.Folder != strings.HasSuffix(o.Key, "/") {
			return fmt.Errorf("%s has Folder = %t", o.Key, o.Folder)
		}
		return nil
	})
	slices.Sort(keys)
	return keys, err
}

// wantError checks an error's words, that it has no secret, and that nobody takes it for the end
// or the absence of a file.
func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
	if text := err.Error(); strings.Contains(text, fakestore.KeyID) || strings.Contains(text, fakestore.Secret) {
		t.Errorf("a credential is in: %s", text)
	}
}

func TestRanges(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		for _, c := range []struct {
			key    string
			off, n int64
			want   []byte
		}{
			{dataKey, 0, 1, data[:1]}, {dataKey, 7, 50_000, data[7:50_007]}, {dataKey, 99_999, 10, data[99_999:]},
			{dataKey, 5, math.MaxInt64, data[5:]}, {dataKey, 100_000, 10, nil}, {dataKey, 200_000, 10, nil}, {dataKey, 9, 0, nil},
			{"db/t/empty", 0, 10, nil}, {oddKey, 0, 10, []byte("odd")},
		} {
			if got, err := s.read(t.Context(), c.key, c.off, c.n); err != nil || !bytes.Equal(got, c.want) {
				t.Errorf("%d bytes at %d of %s: got %d bytes and %v, want %d", c.n, c.off, c.key, len(got), err, len(c.want))
			}
		}
	})
}

func TestStat(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		for key, file := range s.files {
			o, err := s.Stat(t.Context(), key)
			if err != nil || o.Key != key || o.Size != int64(len(file.Data)) || o.Version == "" || !o.Modified.Equal(modified) || o.Folder {
				t.Errorf("%s: got %+v, %v", key, o, err)
			}
		}
		if _, err := s.Stat(t.Context(), "db/none"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing object: %v", err)
		}
		if o, err := s.Stat(t.Context(), "db"); !o.Folder && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a folder: got %+v, %v", o, err)
		}
	})
}

func TestList(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		if s.scheme == bucket.HTTPS {
			if _, err := s.keys(t.Context(), ""); !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("got %v", err)
			}
			return
		}
		for _, c := range []struct {
			prefix string
			want   []string
		}{
			{"", []string{"db/", "db2"}},
			{"db/", []string{oddKey, "db/t/", "db/u/"}},
			{"db/a%2Eb c+", []string{oddKey}},
			{"db/t/", []string{dataKey, "db/t/empty"}},
			{"none/", nil},
		} {
			if got, err := s.keys(t.Context(), c.prefix); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%q: got %q, %v, want %q", c.prefix, got, err, c.want)
			}
		}
		err := s.List(t.Context(), "db/t/", func(listed bucket.Object) error {
			o, err := s.Stat(t.Context(), listed.Key)
			if o.Size != listed.Size || o.Version != listed.Version || !o.Modified.Equal(listed.Modified) {
				t.Errorf("%+v is listed as %+v", o, listed)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestConnectionsServeAgain(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		const atOnce, rounds = 32, 4
		s.fake.SetDelay(10 * time.Millisecond)
		for range rounds {
			var fetches sync.WaitGroup
			for range atOnce {
				fetches.Go(func() {
					if _, err := s.read(t.Context(), dataKey, 10, 10_000); err != nil {
						t.Error(err)
					}
				})
			}
			fetches.Wait()
		}
		if _, _, connections := s.fake.Counts(); connections >= 2*atOnce {
			t.Errorf("%d fetches at once opened %d connections", atOnce, connections)
		}
	})
}
