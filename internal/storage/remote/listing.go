package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// listingAge is how long before a statement began a listing may have been asked for. Opening a
	// database, a connection and a first statement thus list once.
	listingAge = time.Second
	// listingShare is the part of the cache that is set aside for listings.
	listingShare = 8
	// memberBytes is charged for each member of a listing on top of its texts.
	memberBytes = 96
)

// A question asks what a folder holds, or else what one object is.
type question struct {
	name   string
	object bool
}

// A listing is the answer to a question.
type listing struct {
	asked time.Time
	ready chan struct{} // closed once the rest is set

	exists  bool
	members []bucket.Object // sorted, with names in place of keys
	stamp   vfs.Stamp
	bytes   int64
	err     error
}

// member may be called on nil.
func (l *listing) member(name string) (bucket.Object, bool) {
	if l != nil {
		if i, ok := slices.BinarySearchFunc(l.members, name, func(o bucket.Object, name string) int { return strings.Compare(o.Key, name) }); ok {
			return l.members[i], true
		}
	}
	return bucket.Object{}, false
}

func (l *listing) isReady() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}

func (l *listing) isRecent(ctx context.Context) bool {
	return l != nil && l.asked.After(vfs.AccessOf(ctx).Begun.Add(-listingAge))
}

// isRefusal reports whether the store will not answer such a question, as opposed to having failed.
func isRefusal(err error) bool {
	return (errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission)) && !vfs.IsInterruption(err)
}

// knownListing returns a folder's listing if that takes no request, or nil.
func (s *FS) knownListing(ctx context.Context, name string) *listing {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	if l := s.listings[question{name: name}]; l.isRecent(ctx) && l.isReady() && l.err == nil {
		return l
	}
	return nil
}

// ask returns a recent answer. Only the caller's own request can fail it.
func (s *FS) ask(ctx context.Context, q question) (*listing, error) {
	for ctx.Err() == nil {
		l, own, err := s.answer(ctx, q)
		if err != nil {
			return nil, err
		}
		select {
		case <-l.ready:
		case <-ctx.Done():
			continue
		}
		switch {
		case l.err == nil:
			return l, nil
		case isRefusal(l.err):
			return nil, l.err
		case own:
			return nil, vfs.Unavailable(ctx, fmt.Errorf("looking at %s: %w", s.Describe(q.name), l.err))
		}
	}
	return nil, errs.OfContext(ctx)
}

// answer returns the listing that answers a question or is about to, and whether it had to ask.
func (s *FS) answer(ctx context.Context, q question) (l *listing, own bool, err error) {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	old := s.listings[q]
	switch {
	case s.cannotList != nil && !q.object:
		return nil, false, s.cannotList
	case old.isRecent(ctx) && (!old.isReady() || old.err == nil || isRefusal(old.err)):
		return old, false, nil
	}
	l = &listing{asked: time.Now(), ready: make(chan struct{})}
	err = s.fetcher.start(ctx, s.fetcher.reads, func(ctx context.Context) error { return s.fill(ctx, q, l) }, func(err error) {
		defer close(l.ready)
		l.err = err
		s.record(q, old, l)
	})
	if err == nil {
		s.listings[q] = l
	}
	return l, true, err
}

func (s *FS) fill(ctx context.Context, q question, l *listing) (err error) {
	if q.object {
		var found bucket.Object
		if found, err = s.bucket.Stat(ctx, q.name); err == nil {
			l.exists, l.members = true, []bucket.Object{found}
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	} else {
		err = s.bucket.List(ctx, prefixOf(q.name), func(found bucket.Object) error {
			l.exists = true
			found.Key = strings.TrimSuffix(strings.TrimPrefix(found.Key, prefixOf(q.name)), "/")
			if vfs.IsLocal(found.Key) { // and so not the empty object by which some tools mark a folder
				l.members = append(l.members, found)
			}
			return nil
		})
		l.exists = l.exists || q.name == "."
	}
	l.complete()
	return err
}

// complete sorts the members and sums them up. A folder hides an object of its name.
func (l *listing) complete() {
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(l.members, func(a, b bucket.Object) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), rank[a.Folder]-rank[b.Folder])
	})
	l.members = slices.CompactFunc(l.members, func(a, b bucket.Object) bool { return a.Key == b.Key })
	var text []byte
	for _, m := range l.members {
		text = fmt.Appendln(text, m.Key, m.Folder, m.Size, m.Version, m.Modified.Unix())
	}
	l.stamp = vfs.VersionStamp(int64(len(l.members)), string(text), time.Time{})
	l.bytes = int64(len(text) + memberBytes*(len(l.members)+2))
}

// record takes note of a new answer, which takes the place of an old one or of nil.
func (s *FS) record(q question, old, l *listing) {
	isRoot, belowRoot := s.position(q.name)
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	listsWithin := !q.object && (isRoot || belowRoot)
	switch refused := isRefusal(l.err); {
	case refused && listsWithin && !s.hasListed:
		s.cannotList = l.err
	case refused && (listsWithin || belowRoot): // as when credentials expire
		l.err = errors.New(l.err.Error())
	case l.err == nil && listsWithin:
		s.hasListed = true
	}
	if old != nil && old.isReady() {
		s.listingBytes -= old.bytes
	}
	if old != nil && l.err == nil && (!old.isReady() || old.stamp != l.stamp) {
		clear(s.objects) // a record that is read anew may give an old size to new bytes
	}
	if s.listingBytes += l.bytes; s.listingBytes > max(s.fetcher.limit/(listingShare-1), 2*l.bytes) {
		s.forget()
		s.listings[q], s.listingBytes = l, l.bytes
	}
}

// forget drops all that is known of the bucket. The caller holds the lock.
func (s *FS) forget() {
	clear(s.objects)
	clear(s.listings)
	s.listingBytes = 0
}
