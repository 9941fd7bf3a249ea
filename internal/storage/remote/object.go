package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// An identity is what was known of an object when it was opened.
type identity struct {
	key     string
	size    int64
	version string
	listed  bool // the store itself gave the size and version, and not some record
}

// An object is one version of what a key holds. The Fetcher's lock guards what changes.
type object struct {
	identity
	store *FS

	opens   int
	extents []*extent      // in order, and apart
	seen    *bucket.Object // as the first response described it
}

func (o *object) String() string { return o.store.Describe(o.key) }

func (o *object) forgetIfUnused() {
	if o.opens == 0 && len(o.extents) == 0 && o.store.objects[o.identity] == o {
		delete(o.store.objects, o.identity)
	}
}

// request adds an extent to the cache and starts to fetch it. The caller holds the lock.
func (f *Fetcher) request(ctx context.Context, e *extent) error {
	e.ready = make(chan struct{})
	slots := f.reads
	if e.awaited != nil {
		slots = f.prefetches
	}
	err := f.start(ctx, slots, e.fill, func(err error) {
		defer close(e.ready)
		if e.err = err; err != nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.remove(e)
		}
	})
	if err == nil {
		f.add(e)
	}
	return err
}

func (e *extent) fill(ctx context.Context) error {
	o, access := e.object, vfs.AccessOf(ctx)
	body, found, err := o.store.bucket.Get(ctx, o.key, e.off, e.end-e.off)
	if errors.Is(err, fs.ErrNotExist) {
		return o.missing()
	}
	if err != nil {
		return err
	}
	defer vfs.Release(body)
	if err := o.confirm(found, access.Begun); err != nil {
		return err
	}
	data := make([]byte, e.end-e.off)
	n, err := io.ReadFull(body, data)
	access.Bytes.Add(int64(n))
	if err != nil {
		return fmt.Errorf("the response ended after %d of %d bytes: %w", n, len(data), err)
	}
	e.data = data
	return nil
}

// missing tells an object that has vanished from one that a record names in vain.
func (o *object) missing() error {
	o.store.fetcher.mu.Lock()
	defer o.store.fetcher.mu.Unlock()
	if o.listed || o.seen != nil {
		return o.changed("is gone")
	}
	return errs.Corrupt("%s is missing", o)
}

// confirm checks that a response is from the version that was opened.
func (o *object) confirm(found bucket.Object, begun time.Time) error {
	o.store.fetcher.mu.Lock()
	defer o.store.fetcher.mu.Unlock()
	var replaced bool
	switch {
	case o.seen != nil:
		replaced = found.Size != o.size || differ(found.Version, o.seen.Version) ||
			found.Version == "" && !found.Modified.Equal(o.seen.Modified)
	case o.listed:
		replaced = found.Size != o.size || differ(found.Version, o.version)
	default: // a record has no version, but was read before this was written
		replaced = found.Modified.After(begun) && !found.Modified.After(time.Now())
	}
	switch {
	case replaced:
		return o.changed("was replaced")
	case found.Size != o.size:
		return errs.Corrupt("%s has %d bytes, but is on record with %d", o, found.Size, o.size)
	case o.seen == nil:
		o.seen = &found
	}
	return nil
}

func differ(a, b string) bool { return a != b && a != "" && b != "" }

// changed makes sure that the next attempt sees the store anew.
func (o *object) changed(how string) error {
	o.store.forget()
	return fmt.Errorf("%s %s: %w", o, how, vfs.ErrChanged)
}
