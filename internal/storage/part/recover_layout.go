package part

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

const (
	// maxSampleBytes is more than a Compact part holds under the default settings.
	maxSampleBytes = 32 << 20
	// maxKinds bounds the ways of making a Tuple's fields sparse that are tried.
	maxKinds = 1 << 10
)

// allVersions has the newer formats first. Older bytes do not decode as those by chance.
var allVersions = []serialization.Versions{
	{SparseNullable: true, StringSizes: true, Nested: true},
	{SparseNullable: true, StringSizes: true, Nested: true, BucketedMaps: true},
	{SparseNullable: true, StringSizes: true},
	{SparseNullable: true, StringSizes: true, BucketedMaps: true},
	{SparseNullable: true},
	{SparseNullable: true, Nested: true, BucketedMaps: true},
	{SparseNullable: true, BucketedMaps: true},
}

// lostLists says what a Compact part lacks besides the names of its streams.
type lostLists struct{ kinds, order bool }

// A sample is the undamaged granules of a Compact part, on which layouts are tried.
type sample struct {
	granules    []sampleGranule
	positions   int // in each mark
	perStream   bool
	stateLength serialization.StateLength
}

type sampleGranule struct {
	rows   int
	data   []byte
	starts []int // in data, of each position of the mark, and then its end
}

// A placement is how a column is stored, and at which positions of the marks.
type placement struct {
	kind       serialization.Kind
	first, end int
}

// recoverLayout finds the columns of a Compact part whose streams are not listed. A layout is
// taken as proved if, in every granule, each column decodes and ends just at a mark.
func (p *Part) recoverLayout(ctx context.Context, s *Schema, lost lostLists, stateLength serialization.StateLength) error {
	granules, err := p.readSample(ctx, len(s.Columns))
	if err != nil {
		return err
	}
	granules.stateLength = stateLength
	candidates := []serialization.Versions{s.Versions}
	if lost.kinds {
		candidates = allVersions
	}
	var best map[*Column]placement
	for _, versions := range candidates {
		if found := granules.placeAll(s.Columns, versions, lost.kinds); len(found) > len(best) {
			best, s.Versions = found, versions
		}
		if len(best) == len(s.Columns) {
			break
		}
	}
	if len(best) == 0 || lost.order && len(best) < len(s.Columns) {
		return p.Blame(compactData, errs.Corrupt("the part's lists of columns are lost, and its data fits no layout"))
	}
	s.positions = granules.positions
	for _, column := range s.Columns {
		if at, ok := best[column]; ok {
			column.Kind, column.position, column.positions = at.kind, at.first, at.end-at.first
		} else if column.err == nil {
			column.err = p.Blame(compactData, errs.Corrupt("the part's lists are lost, and column %q cannot be found without them", column.Name))
		}
	}
	return nil
}

// placeAll returns the columns that can be placed. Where each stream has a mark, none can after
// the first that fails.
func (s *sample) placeAll(columns []*Column, versions serialization.Versions, kindsLost bool) map[*Column]placement {
	found, next := map[*Column]placement{}, 0
	for _, column := range columns {
		at, ok := s.place(column, versions, kindsLost, next)
		switch {
		case ok:
			found[column], next = at, at.end
		case s.perStream:
			return found
		default:
			next++
		}
	}
	if next != s.positions {
		return nil
	}
	return found
}

func (s *sample) place(column *Column, versions serialization.Versions, kindLost bool, first int) (placement, bool) {
	typ, err := column.Type()
	if err != nil || first == s.positions {
		return placement{}, false
	}
	kinds := []serialization.Kind{column.Kind}
	if kindLost {
		kinds = allKinds(typ)
	}
	for _, kind := range kinds {
		layout := serialization.Column{Name: column.Name, Type: typ, Kind: kind, Versions: versions, StateLength: s.stateLength}
		end := s.granules[0].end(layout, first)
		differs := func(g sampleGranule) bool { return g.end(layout, first) != end }
		if end > first && (s.perStream || end == first+1) && !slices.ContainsFunc(s.granules[1:], differs) {
			return placement{kind, first, end}, true
		}
	}
	return placement{}, false
}

// end returns the position that follows a column, or -1 if it does not end at one. A column's
// last streams may be empty, but never its first, so of equal positions that is the last.
func (g sampleGranule) end(column serialization.Column, first int) int {
	size, err := serialization.Measure(column, g.data[g.starts[first]:], g.rows)
	after, _ := slices.BinarySearch(g.starts, g.starts[first]+size+1)
	if err != nil || g.starts[after-1] != g.starts[first]+size {
		return -1
	}
	return after - 1
}

// allKinds has sparse before dense, since any bytes decode as dense numbers.
func allKinds(t *types.Type) []serialization.Kind {
	if t.Kind != types.KindTuple {
		if t.Kind != types.KindLowCardinality && t.Bare().CanBeNullable() {
			return []serialization.Kind{{Sparse: true}, {}}
		}
		return []serialization.Kind{{}}
	}
	kinds := []serialization.Kind{{}}
	for _, field := range t.Elems {
		var longer []serialization.Kind
		for _, kind := range kinds {
			for _, next := range allKinds(field) {
				longer = append(longer, serialization.Kind{Fields: append(slices.Clip(kind.Fields), next)})
			}
		}
		if kinds = longer; len(kinds) > maxKinds {
			return nil
		}
	}
	return kinds
}

func (p *Part) readSample(ctx context.Context, columns int) (*sample, error) {
	data, ok := p.recovered.files.find(compactData)
	if !ok {
		return nil, p.Blame(compactData, fs.ErrNotExist)
	}
	marks, err := p.loadMarks(ctx, data, 0, p.ReadFile)
	if err != nil {
		return nil, err
	}
	s := &sample{perStream: p.marks.perStream(), positions: p.marks.countPositions(marks.records)}
	if s.positions < columns || !s.perStream && s.positions != columns {
		return nil, p.Blame(p.marksName(data), errs.Corrupt("its marks do not fit %d columns", columns))
	}
	marks.stride = p.marks.recordBytes(s.positions)
	stream, err := p.openData(ctx, data, marks)
	stream, err = p.AllowTruncated(ctx, stream, err)
	if err != nil {
		return nil, err
	}
	defer vfs.Release(stream)
	var reader frame.Reader
	reader.SetKeys(stream.Keys)
	defer reader.Release()
	var fault error
	for granule, size := 0, 0; granule < marks.Len()-1 && size < maxSampleBytes; granule++ {
		reader.Reset(vfs.NewInput(ctx, stream.File))
		g, err := readGranule(&reader, marks, s.positions, granule)
		if err == nil {
			s.granules, size = append(s.granules, g), size+len(g.data)
		} else if fault = cmp.Or(fault, err); !IsDamage(err) {
			return nil, p.Blame(compactData, err)
		}
	}
	if len(s.granules) == 0 {
		return nil, p.Blame(compactData, fault)
	}
	return s, nil
}

func readGranule(reader *frame.Reader, marks Marks, positions, granule int) (sampleGranule, error) {
	g := sampleGranule{rows: int(marks.rows(granule)), starts: []int{0}}
	for range positions {
		data, err := reader.Range(marks.At(granule), marks.Next().At(granule), 0)
		if err != nil {
			return g, err
		}
		g.data = append(g.data, data...)
		g.starts, marks = append(g.starts, len(g.data)), marks.Next()
	}
	return g, nil
}

// countPositions returns the one width at which records are marks that ascend and end in a final
// one, or else 0.
func (f markFormat) countPositions(records []byte) (positions int) {
	for n := 1; 2*f.recordBytes(n) <= len(records); n++ {
		marks := Marks{records: records, stride: f.recordBytes(n)}
		if len(records)%marks.stride != 0 {
			continue
		}
		if _, whole := marks.countRows(); !whole || !marks.ascend(n) {
			continue
		}
		if positions != 0 {
			return 0
		}
		positions = n
	}
	return positions
}

func (m Marks) ascend(positions int) bool {
	var last frame.Position
	for granule := range m.Len() {
		for i := range positions {
			m.offset = i * positionBytes
			if m.At(granule).Compare(last) < 0 {
				return false
			}
			last = m.At(granule)
		}
	}
	return true
}
