package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const mib = 1 << 20

func TestAnnouncedRangesComeTogetherAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _, top := newStore(t, DefaultCacheBytes)
		data := b.put("top/f", 10*mib)
		file := must(top.Join("f").OpenSized(t.Context(), 10*mib))
		b.expect(t, 0, 0)
		file.Prefetch(t.Context(), 100, 1000)
		file.Prefetch(t.Context(), mib, 100*mib)
		file.Prefetch(t.Context(), 2*mib, mib)
		if got := must(file.Bytes(t.Context(), mib, 9*mib, nil)); !bytes.Equal(got, data[mib:]) {
			t.Error("the bytes differ")
		}
		synctest.Wait()
		if b.expect(t, 4, 9*mib+1000); b.peak != 4 {
			t.Errorf("at most %d requests were in flight", b.peak)
		}
	})
}

func TestReadingOnAndOnNeedsFewRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _, top := newStore(t, 32*mib)
		data := b.put("top/f", 12*mib)
		file := must(top.Join("f").OpenSized(t.Context(), 12*mib))
		var got bytes.Buffer
		if must(io.Copy(struct{ io.Writer }{&got}, vfs.NewReader(t.Context(), file))); !bytes.Equal(got.Bytes(), data) {
			t.Error("the bytes differ")
		}
		if b.expect(t, 17, 12*mib); b.peak <= streamRequests {
			t.Errorf("at most %d requests were in flight", b.peak)
		}
	})
}

func TestRandomUseOfASmallCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size, readers = 3 * mib, 8
		b, fetcher, top := newStore(t, mib)
		data := b.put("top/f", size)
		var all sync.WaitGroup
		for seed := range uint64(readers) {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 100 {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(8))*latency+latency/2)
					file := must(top.Join("f").OpenSized(ctx, size))
					file.Prefetch(ctx, random.Int64N(size), random.Int64N(mib))
					off := random.IntN(size)
					n := random.IntN(min(size-off, 200<<10))
					if got, err := file.Bytes(ctx, int64(off), n, nil); ctx.Err() == nil && !bytes.Equal(got, data[off:off+n]) {
						t.Errorf("seed %d: wrong bytes at %d, with error %v", seed, off, err)
					}
					fetcher.mu.Lock()
					if fetcher.bytes > fetcher.limit {
						t.Errorf("seed %d: the cache holds %d bytes", seed, fetcher.bytes)
					}
					fetcher.mu.Unlock()
					vfs.Release(file)
					cancel()
				}
			})
		}
		all.Wait()
	})
}

func TestCancellingOneReaderSparesAnother(t *testing.T) {
	for name, read := range map[string]func(context.Context, vfs.Path) error{
		"listing": func(ctx context.Context, top vfs.Path) error { _, err := top.List(ctx); return err },
		"bytes": func(ctx context.Context, top vfs.Path) error {
			_, err := vfs.ReadAll(ctx, must(top.Join("f").OpenSized(ctx, 10)))
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			b, _, top := newStore(t, mib)
			b.put("top/f", 10)
			ctx, cancel := context.WithCancel(t.Context())
			first, second := make(chan error, 1), make(chan error, 1)
			go func() { first <- read(ctx, top) }()
			synctest.Wait()
			go func() { second <- read(t.Context(), top) }()
			synctest.Wait()
			b.expect(t, 1, 0)
			cancel()
			if synctest.Wait(); len(first) == 0 || !errors.Is(<-first, context.Canceled) {
				t.Errorf("%s: the first reader goes on", name)
			}
			if err := <-second; err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestCloseEndsAllRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, fetcher, top := newStore(t, DefaultCacheBytes)
		file := must(top.Join("f").OpenSized(t.Context(), 1<<40))
		file.Prefetch(t.Context(), 0, 1<<40)
		synctest.Wait()
		if fetcher.Close(); b.requests == 0 || b.busy != 0 {
			t.Errorf("%d of %d requests go on", b.busy, b.requests)
		}
		if _, err := file.Bytes(t.Context(), 0, 1, nil); err == nil {
			t.Error("a read after Close succeeds")
		}
	})
}

func TestObjectsThatChange(t *testing.T) {
	replace := func(b *fakeBucket) { b.put("top/f", mib) }
	remove := func(b *fakeBucket) { b.change(func() { delete(b.objects, "top/f") }) }
	for name, test := range map[string]struct {
		listed, begun bool
		change        func(*fakeBucket)
		want          error
	}{
		"replaced after its listing":  {listed: true, change: replace, want: vfs.ErrChanged},
		"replaced between reads":      {begun: true, change: replace, want: vfs.ErrChanged},
		"replaced after its record":   {change: replace, want: vfs.ErrChanged},
		"removed after its listing":   {listed: true, change: remove, want: vfs.ErrChanged},
		"removed between reads":       {begun: true, change: remove, want: vfs.ErrChanged},
		"missing, although on record": {change: remove, want: errs.ErrCorrupt},
		"not of the recorded size": {want: errs.ErrCorrupt, change: func(b *fakeBucket) {
			b.objects["top/f"] = fakeObject{data: make([]byte, 5)}
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			b, _, top := newStore(t, DefaultCacheBytes)
			replace(b)
			ctx, access := vfs.Begin(t.Context())
			defer access.End()
			if test.listed {
				must(top.List(ctx))
			}
			file := must(top.Join("f").OpenSized(ctx, mib))
			if test.begun {
				must(file.Bytes(ctx, 0, 1, nil))
			}
			time.Sleep(latency)
			test.change(b)
			if _, err := file.Bytes(ctx, mib-1, 1, nil); !errors.Is(err, test.want) || vfs.IsMissing(err) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
		})
	}
}
