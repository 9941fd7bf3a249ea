package remote

import (
	"container/list"
	"context"
	"slices"
	"sort"
)

// This file keeps account of the extents. Its callers hold the Fetcher's lock.

// An extent is a range of an object that has been asked for.
type extent struct {
	object   *object
	off, end int64
	// streak is how much its reader had come to ask for at once, by reading on and on. It is 0 for a
	// range that was announced.
	streak int64

	ready chan struct{} // closed once data or err is set
	data  []byte
	err   error

	awaited context.Context // of the Prefetch whose reader has yet to come; else nil
	element *list.Element   // nil once it has left the cache
}

func (e *extent) cost() int64 { return e.end - e.off + extentBytes }

// after returns the index of the first extent that ends after off.
func (o *object) after(off int64) int {
	return sort.Search(len(o.extents), func(i int) bool { return o.extents[i].end > off })
}

// at returns the extent that holds off, or else nil and the offset where the gap ends.
func (o *object) at(off int64) (_ *extent, gapEnd int64) {
	i := o.after(off)
	switch {
	case i == len(o.extents):
		return nil, o.size
	case o.extents[i].off > off:
		return nil, o.extents[i].off
	}
	return o.extents[i], 0
}

// add puts an extent in the cache, and makes room for it.
func (f *Fetcher) add(e *extent) {
	for f.bytes+e.cost() > f.limit && f.behind.Len() > 0 {
		f.remove(f.behind.Front().Value.(*extent))
	}
	o := e.object
	o.extents = slices.Insert(o.extents, o.after(e.off), e)
	f.bytes += e.cost()
	if e.awaited == nil {
		e.element = f.behind.PushBack(e)
		return
	}
	e.element = f.ahead.PushBack(e)
	f.bytesAhead += e.cost()
}

// remove takes an extent out of the cache. Whoever has found it can still read it.
func (f *Fetcher) remove(e *extent) {
	if e.element == nil {
		return
	}
	f.touch(e)
	f.behind.Remove(e.element)
	e.element, f.bytes = nil, f.bytes-e.cost()
	o := e.object
	i := o.after(e.off)
	o.extents = slices.Delete(o.extents, i, i+1)
	o.forgetIfUnused()
}

// touch makes an extent the last to be evicted among those that await no reader.
func (f *Fetcher) touch(e *extent) {
	if e.awaited == nil {
		f.behind.MoveToBack(e.element)
		return
	}
	f.ahead.Remove(e.element)
	f.bytesAhead -= e.cost()
	e.awaited, e.element = nil, f.behind.PushBack(e)
}

// hasRoomAhead reports whether n more bytes may await their readers. Those are never evicted, so
// they get only half of the cache, and what is being read keeps the rest.
func (f *Fetcher) hasRoomAhead(n int64) bool {
	for element := f.ahead.Front(); element != nil && f.bytesAhead+n > f.limit/2; {
		e := element.Value.(*extent)
		if element = element.Next(); e.awaited.Err() != nil {
			f.touch(e)
		}
	}
	return f.bytesAhead+n <= f.limit/2
}
