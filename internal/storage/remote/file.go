package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// streamRequests are made ahead of a reader that goes on and on without saying so.
const streamRequests = 8

// A file is an open object.
type file struct {
	*object
	fetcher *Fetcher
}

func (f file) Size() int64 { return f.size }

func (f file) Close() error {
	f.fetcher.mu.Lock()
	defer f.fetcher.mu.Unlock()
	f.opens--
	f.forgetIfUnused()
	return nil
}

// Bytes always copies, since a view would keep its whole extent in memory.
func (f file) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	if err := vfs.CheckRange(off, int64(n), f.size); err != nil {
		return nil, err
	}
	buf = slices.Grow(buf[:0], n)
	for end := off + int64(n); off < end; {
		e, err := f.await(ctx, off, end)
		if err != nil {
			return nil, err
		}
		next := min(end, e.end)
		buf, off = append(buf, e.data[off-e.off:next-e.off]...), next
	}
	return buf, nil
}

// await returns the extent that holds off, with its data. Only the reader's own request can fail it.
func (f file) await(ctx context.Context, off, end int64) (*extent, error) {
	for ctx.Err() == nil {
		e, own, err := f.find(ctx, off, end)
		if err != nil {
			return nil, err
		}
		select {
		case <-e.ready:
		case <-ctx.Done():
			continue
		}
		switch {
		case e.err == nil:
			return e, nil
		case !own:
		case errors.Is(e.err, vfs.ErrChanged) || errors.Is(e.err, errs.ErrCorrupt):
			return nil, e.err
		default:
			return nil, vfs.Unavailable(ctx, fmt.Errorf("reading %s: %w", f.object, e.err))
		}
	}
	return nil, errs.OfContext(ctx)
}

// find returns the extent that holds off, which it asks for if nobody has, and has the rest up to end fetched.
func (f file) find(ctx context.Context, off, end int64) (e *extent, own bool, err error) {
	fetcher := f.fetcher
	fetcher.mu.Lock()
	defer fetcher.mu.Unlock()
	e, gapEnd := f.at(off)
	if own = e == nil; !own {
		fetcher.touch(e)
		f.prefetch(ctx, e.end, end, 0)
		return e, false, nil
	}
	streak := int64(minRequestBytes)
	if before, _ := f.at(off - 1); before != nil {
		streak = min(max(streak, 2*before.streak), fetcher.maxRequest)
	}
	e = &extent{object: f.object, off: off, end: min(max(end, off+streak), off+fetcher.maxRequest, gapEnd), streak: streak}
	if err := fetcher.request(ctx, e); err != nil {
		return nil, false, err
	}
	if streak > minRequestBytes && streak == fetcher.maxRequest {
		end = max(end, e.end+streamRequests*streak)
	}
	f.prefetch(ctx, e.end, end, streak)
	return e, true, nil
}

func (f file) Prefetch(ctx context.Context, off, n int64) {
	f.fetcher.mu.Lock()
	defer f.fetcher.mu.Unlock()
	f.prefetch(ctx, max(off, 0), off+n, 0)
}

// prefetch asks for the gaps in a range, as far as there is room.
func (f file) prefetch(ctx context.Context, off, end, streak int64) {
	for end = min(end, f.size); off < end && ctx.Err() == nil; {
		e, gapEnd := f.at(off)
		if e == nil {
			e = &extent{object: f.object, off: off, end: min(end, gapEnd, off+f.fetcher.maxRequest), streak: streak, awaited: ctx}
			if !f.fetcher.hasRoomAhead(e.cost()) || f.fetcher.request(ctx, e) != nil {
				return
			}
		}
		off = e.end
	}
}
