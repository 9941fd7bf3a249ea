package scan

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// isPatched reports whether a lightweight UPDATE may have changed a column of a part.
func isPatched(ctx context.Context, p *catalog.TablePart, name string) (bool, error) {
	for _, patch := range p.Patches {
		if stored, err := patch.Stored(ctx, name); stored != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

// An overlay is the newest value that patch parts have for each changed row of one column of one part.
type overlay struct {
	changes []change // by row; each one's source is its place in values
	values  vector.Builder
}

// overlays holds those that a scan has needed so far. Each is loaded by the first worker to ask.
type overlays struct {
	mu    sync.Mutex
	known map[overlayKey]func() (*overlay, error)
}

type overlayKey struct {
	part   *catalog.TablePart
	column string
}

func (o *overlays) get(key overlayKey, load func() (*overlay, error)) (*overlay, error) {
	o.mu.Lock()
	if o.known == nil {
		o.known = make(map[overlayKey]func() (*overlay, error))
	}
	if o.known[key] == nil {
		o.known[key] = sync.OnceValues(load)
	}
	load = o.known[key]
	o.mu.Unlock()
	return load()
}

// patched gives a column with the part's patches applied.
func (c *partColumns) patched(in input, load loader) loader {
	var o *overlay
	result := newSplice(in.typ)
	return func(seg segment) (vector.Vector, error) {
		values, err := load(seg)
		if err == nil && o == nil {
			o, err = c.job.overlays.get(overlayKey{c.part, in.Name}, func() (*overlay, error) { return c.loadOverlay(in) })
		}
		if err != nil {
			return nil, err
		}
		changes := o.changes[o.firstFrom(seg.firstRow):o.firstFrom(seg.firstRow+seg.rows)]
		if len(changes) == 0 {
			return values, nil
		}
		rows, sources := vector.Alloc[uint32](c.arena, len(changes)), vector.Alloc[uint32](c.arena, len(changes))
		for i, change := range changes {
			rows[i], sources[i] = uint32(change.row-seg.firstRow), uint32(change.source)
		}
		return result.replace(c.arena, values, rows, o.values, sources), nil
	}
}

func (o *overlay) firstFrom(row int) int {
	return sort.Search(len(o.changes), func(i int) bool { return o.changes[i].row >= row })
}

func (c *partColumns) loadOverlay(in input) (*overlay, error) {
	o := &overlay{values: vector.New(in.typ)}
	for _, patch := range c.part.Patches {
		before := o.bytes()
		if err := c.addPatch(o, patch, in); err != nil {
			return nil, err
		}
		if err := c.job.reserve(o.bytes() - before); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(o.changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(b.version, a.version))
	})
	o.changes = slices.CompactFunc(o.changes, func(a, b change) bool { return a.row == b.row })
	return o, nil
}

func (o *overlay) bytes() int64 { return int64(o.values.Bytes() + changeBytes*cap(o.changes)) }

// addPatch adds the values that one patch part has for a column, if it has that column.
func (c *partColumns) addPatch(o *overlay, patch *catalog.TablePart, in input) error {
	stored, err := patch.Stored(c.job.Team.Context(), in.Name)
	if stored == nil {
		return err
	}
	changes, err := c.changesBy(patch)
	if len(changes) == 0 {
		return err
	}
	columns, err := c.job.openPart(c.arena, patch, 0)
	if err != nil {
		return err
	}
	defer columns.closeUncounted()
	values, err := columns.field(in)
	if err != nil {
		return err
	}
	mark := c.arena.Mark()
	for len(changes) > 0 {
		granule := columns.granules.Of(changes[0].source)
		seg := newSegment(columns.granules, granule, granule+1, granule+1)
		all, err := values.read(seg)
		if err = cmp.Or(err, c.job.Team.Err()); err != nil {
			return err
		}
		for ; len(changes) > 0 && changes[0].source < seg.firstRow+seg.rows; changes = changes[1:] {
			o.changes = append(o.changes, change{row: changes[0].row, source: o.values.Len(), version: changes[0].version})
			o.values.AppendRow(all, changes[0].source-seg.firstRow)
		}
		c.arena.Rewind(mark)
	}
	return nil
}
