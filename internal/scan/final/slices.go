package final

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// granulesPerPart is the least that a slice takes of each of its parts, on average.
// A granule at the edge of a slice is read twice.
const granulesPerPart = 8

// A key is one entry of a primary index. The zero value stands for no bound.
type key struct {
	columns []vector.Vector
	row     int
}

// A slice is the rows whose primary keys lie from low up to, but not including, high.
type slice struct {
	low, high key
	inputs    []input // oldest first
}

// An input is the granules of one part that may hold rows of a slice.
type input struct {
	part   *index.SelectedPart
	ranges []part.MarkRange
}

// slices divides the work. No key has rows in two slices.
func (m *merge) slices(parts []index.SelectedPart) ([]slice, error) {
	var all []slice
	for len(parts) > 0 {
		n := len(parts)
		if m.Env.Settings.FinalPerPartition {
			n = sort.Search(n, func(i int) bool { return parts[i].Partition != parts[0].Partition })
		}
		some, err := m.split(parts[:n])
		if err != nil {
			return nil, err
		}
		all, parts = append(all, some...), parts[n:]
	}
	return all, nil
}

// split cuts parts that are merged with each other into slices.
func (m *merge) split(parts []index.SelectedPart) ([]slice, error) {
	indexed, err := m.indexParts(parts)
	if err != nil {
		return nil, err
	}
	if indexed == nil {
		var whole slice
		for i := range parts {
			whole.inputs = append(whole.inputs, input{&parts[i], parts[i].Ranges})
		}
		return []slice{whole}, nil
	}
	var all []slice
	for _, cluster := range clusters(indexed) {
		some, err := m.cut(cluster)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// clusters groups the parts whose ranges of keys overlap, directly or through others. The groups
// ascend by key, and each has its oldest part first.
func clusters(parts []indexedPart) (all [][]indexedPart) {
	sort.Slice(parts, func(i, j int) bool { return parts[i].compare(0, key{parts[j].keys.Columns, 0}) < 0 })
	for len(parts) > 0 {
		n := 1
		for furthest := &parts[0]; n < len(parts) && furthest.reaches(key{parts[n].keys.Columns, 0}); n++ {
			if p := &parts[n]; p.keys.Rows == p.granules || !furthest.reaches(key{p.keys.Columns, p.granules}) {
				furthest = p
			}
		}
		cluster := parts[:n]
		sort.Slice(cluster, func(i, j int) bool { return cluster[i].Index < cluster[j].Index })
		all, parts = append(all, cluster), parts[n:]
	}
	return all
}

// reaches reports whether the part may have a key that is at least k. Old parts do not record their last.
func (p *indexedPart) reaches(k key) bool {
	return p.keys.Rows == p.granules || p.compare(p.granules, k) >= 0
}

// cut divides one cluster.
func (m *merge) cut(indexed []indexedPart) ([]slice, error) {
	bounds := m.chooseBounds(indexed)
	cut := make([]slice, len(bounds)+1)
	for i, bound := range bounds {
		cut[i].high, cut[i+1].low = bound, bound
	}
	for _, p := range indexed {
		if err := m.Team.Err(); err != nil {
			return nil, err
		}
		first := sort.Search(len(bounds), func(i int) bool { return p.compare(0, bounds[i]) < 0 })
		for i := first; i < len(cut); i++ {
			within := p.within(cut[i].low, cut[i].high)
			if within.Begin >= p.granules {
				break
			}
			if ranges := intersect(p.Ranges, within); len(ranges) > 0 {
				cut[i].inputs = append(cut[i].inputs, input{p.SelectedPart, ranges})
			}
		}
	}
	return slices.DeleteFunc(cut, func(s slice) bool { return len(s.inputs) == 0 }), nil
}

// An indexedPart is a part with its primary index.
type indexedPart struct {
	*index.SelectedPart
	keys           vector.Batch
	order          sorting.Order
	granules, rows int // rows counts those of an average granule
}

// indexParts returns nil if an index cannot be relied on.
func (m *merge) indexParts(parts []index.SelectedPart) ([]indexedPart, error) {
	primaryKey := m.key.Exprs[:len(m.Scan.Table.PrimaryKey.Exprs)]
	sorted := len(primaryKey) // the columns by which all parts are
	if len(m.unsorted) > 0 {
		sorted = min(sorted, m.key.AnyZone)
	}
	if sorted == 0 {
		return nil, nil
	}
	order := slices.Clone(m.order[:sorted])
	for i := range order {
		order[i].Column = i
	}
	indexed := make([]indexedPart, len(parts))
	for i := range parts {
		p := &parts[i]
		if trusted, err := p.TrustsKey(m.Team.Context(), m.Scan.Table.PrimaryKey); !trusted {
			return nil, err
		}
		granules, err := p.Granules(m.Team.Context())
		if err != nil {
			return nil, err
		}
		keys, err := index.PrimaryKeys(m.Team.Context(), p.Part, primaryKey)
		if err != nil {
			return nil, err
		}
		keys.Columns = keys.Columns[:sorted]
		indexed[i] = indexedPart{p, keys, order, granules.Len(), p.Rows / granules.Len()}
	}
	return indexed, nil
}

// compare orders an entry of the index against a key.
func (p *indexedPart) compare(entry int, k key) int {
	return p.order.Compare(p.keys.Columns, entry, k.columns, k.row)
}

// within returns the granules that may hold a key from low up to high. A granule's keys lie
// between its entry and the next, both included.
func (p *indexedPart) within(low, high key) part.MarkRange {
	found := part.MarkRange{End: p.granules}
	if low.columns != nil {
		found.Begin = sort.Search(p.keys.Rows-1, func(granule int) bool { return p.compare(granule+1, low) >= 0 })
	}
	if high.columns != nil {
		found.End = sort.Search(p.granules, func(granule int) bool { return p.compare(granule, high) >= 0 })
	}
	return found
}

// chooseBounds returns ascending keys between which lies about a task's worth of rows.
func (m *merge) chooseBounds(parts []indexedPart) []key {
	type sample struct {
		key
		part int
	}
	const stride = granulesPerPart / 2
	var samples []sample
	for i, p := range parts {
		seen := 0
		for _, r := range p.Ranges {
			for granule := r.Begin; granule < r.End; granule, seen = granule+1, seen+1 {
				if seen%stride == 0 {
					samples = append(samples, sample{key{p.keys.Columns, granule}, i})
				}
			}
		}
	}
	compare := func(a, b sample) int { return parts[a.part].compare(a.row, b.key) }
	sort.Slice(samples, func(i, j int) bool { return compare(samples[i], samples[j]) < 0 })

	var bounds []key
	var granules, rows int
	met := make(map[int]bool) // the parts of the slice so far
	for i, s := range samples {
		full := granules >= granulesPerPart*len(met) && int64(rows) >= m.Env.Settings.MinRowsForConcurrentRead
		if full && i > 0 && compare(samples[i-1], s) < 0 {
			bounds, granules, rows = append(bounds, s.key), 0, 0
			clear(met)
		}
		met[s.part], granules, rows = true, granules+stride, rows+stride*parts[s.part].rows
	}
	return bounds
}

// intersect returns what ascending ranges have in common with one more.
func intersect(ranges []part.MarkRange, with part.MarkRange) (common []part.MarkRange) {
	first := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > with.Begin })
	for _, r := range ranges[first:] {
		if r = (part.MarkRange{Begin: max(r.Begin, with.Begin), End: min(r.End, with.End)}); r.Begin >= r.End {
			break
		}
		common = append(common, r)
	}
	return common
}
