package part

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// DefaultGranularity is the index_granularity of a table that does not state one.
const DefaultGranularity = 8192

// A MarkRange is the granules from Begin up to, but not including, End.
type MarkRange struct{ Begin, End int }

// Granules divides a part's rows into the runs that marks and indexes address. None is empty.
type Granules struct {
	// Starts holds the first row of each granule, and then the part's number of rows.
	Starts []int
	// FinalMark is set if marks and the primary index have an entry after the last granule's.
	FinalMark bool
}

// Len returns the number of granules.
func (g *Granules) Len() int { return len(g.Starts) - 1 }

// Rows returns the number of rows in the granules from first up to, but not including, end.
func (g *Granules) Rows(first, end int) int { return g.Starts[end] - g.Starts[first] }

// Of returns the granule that holds a row.
func (g *Granules) Of(row int) int {
	after, _ := slices.BinarySearch(g.Starts, row+1)
	return after - 1
}

func (g *Granules) marks() int {
	if g.FinalMark {
		return g.Len() + 1
	}
	return g.Len()
}

// Granules returns the part's granules.
func (p *Part) Granules(ctx context.Context) (*Granules, error) {
	return Cached(ctx, p, Key{Kind: "granules"}, func() (*Granules, int64, error) {
		granules, err := p.loadGranules(ctx)
		if err != nil {
			return nil, 0, err
		}
		return granules, 8 * int64(len(granules.Starts)), nil
	})
}

func (p *Part) loadGranules(ctx context.Context) (*Granules, error) {
	if p.Rows == 0 {
		return &Granules{Starts: []int{0}}, nil
	}
	if p.Compact {
		data, marks, err := p.compactMarks(ctx)
		if err != nil {
			return nil, err
		}
		granules, err := countedGranules(marks, p.Rows)
		return granules, p.Blame(p.marksName(data), err)
	}
	files, err := p.files(ctx)
	if err != nil {
		return nil, err
	}
	// Every stream has the same granules, so one with damaged marks need not block the others.
	var failure error
	for _, data := range files.sorted {
		if !strings.HasSuffix(data.Name, dataExtension) {
			continue
		}
		granules, err := p.wideGranules(ctx, data)
		if err == nil {
			return granules, nil
		}
		if ctx.Err() != nil {
			return nil, err
		}
		if failure == nil {
			failure = err
		}
	}
	if failure == nil {
		failure = p.Blame(checksumsFile, errs.Corrupt("the part has rows but no data files"))
	}
	return nil, failure
}

func (p *Part) wideGranules(ctx context.Context, data FileInfo) (granules *Granules, err error) {
	marks, err := p.loadMarks(ctx, data, 1, p.ReadFile)
	if err != nil {
		return nil, err
	}
	if p.marks.countsRows() {
		granules, err = countedGranules(marks, p.Rows)
		return granules, p.Blame(p.marksName(data), err)
	}
	granularity := p.Granularity
	if granularity == 0 {
		if granularity, err = p.measureGranularity(ctx); err != nil {
			return nil, err
		}
	}
	granules, err = evenGranules(marks.Len(), granularity, p.Rows)
	return granules, p.Blame(p.marksName(data), err)
}

// countedGranules believes count.txt where old parts overstate their last granule.
func countedGranules(marks Marks, rows int) (*Granules, error) {
	n := marks.Len()
	g := &Granules{FinalMark: n > 0 && marks.rows(n-1) == 0}
	if g.FinalMark {
		n--
	}
	g.Starts = make([]int, n+1)
	for i := range n {
		counted, left := marks.rows(i), uint64(rows-g.Starts[i])
		if counted == 0 || left == 0 {
			return nil, errs.Corrupt("granule %d of %d has no rows", i, n)
		}
		g.Starts[i+1] = g.Starts[i] + int(min(counted, left))
	}
	if g.Starts[n] != rows {
		return nil, errs.Corrupt("the marks count %d rows, but count.txt says %d", g.Starts[n], rows)
	}
	return g, nil
}

func evenGranules(marks, granularity, rows int) (*Granules, error) {
	if granularity <= 0 || (rows-1)/granularity+1 != marks {
		return nil, errs.Corrupt("%d marks do not fit %d rows at an index_granularity of %d", marks, rows, granularity)
	}
	g := &Granules{Starts: make([]int, marks+1)}
	for i := range marks {
		g.Starts[i] = i * granularity
	}
	g.Starts[marks] = rows
	return g, nil
}

// fixedWidthStream returns a stream that spends the same number of bytes on every row, or a width of 0.
// It serves old Wide parts that leave a count to be worked out.
func (p *Part) fixedWidthStream(ctx context.Context) (data FileInfo, width int, err error) {
	files, err := p.files(ctx)
	if err != nil {
		return data, 0, err
	}
	schema, err := p.Schema(ctx)
	if err != nil {
		return data, 0, err
	}
	for _, column := range schema.Columns {
		suffix, width := fixedWidthSuffix(column.TypeName)
		if data, ok := files.findStream(Escape(column.Name)+suffix, dataExtension); ok && width > 0 && !column.Kind.Sparse {
			return data, width, nil
		}
	}
	return data, 0, nil
}

func fixedWidthSuffix(typeName string) (suffix string, width int) {
	switch family, _, _ := strings.Cut(typeName, "("); family {
	case "Nullable":
		return ".null", 1
	case "Array":
		return sharedSizes, 8
	case "UInt8", "Int8", "Enum8", "Bool":
		return "", 1
	case "UInt16", "Int16", "Enum16", "Date":
		return "", 2
	case "UInt32", "Int32", "Float32", "DateTime":
		return "", 4
	case "UInt64", "Int64", "Float64", "DateTime64":
		return "", 8
	}
	return "", 0
}

// measureRows counts the rows of a part from before count.txt, which always has a Date column.
func (p *Part) measureRows(ctx context.Context) (int, error) {
	data, width, err := p.fixedWidthStream(ctx)
	if err != nil {
		return 0, err
	}
	if width == 0 || !p.HasChecksums() {
		return 0, p.Blame(checksumsFile, errs.Corrupt("the part's rows cannot be counted without it and count.txt"))
	}
	return int(data.Decoded / int64(width)), nil
}

// measureGranularity takes the distance between the first two marks of a stream of fixed width.
func (p *Part) measureGranularity(ctx context.Context) (int, error) {
	data, width, err := p.fixedWidthStream(ctx)
	if err != nil || width == 0 {
		return DefaultGranularity, err
	}
	marks, err := p.loadMarks(ctx, data, 1, p.ReadFile)
	if err != nil {
		return 0, err
	}
	file, err := p.openShared(ctx, data)
	if err != nil {
		return 0, err
	}
	defer vfs.Release(file)
	var reader frame.Reader
	reader.SetKeys(p.cache.Keys)
	defer reader.Release()
	reader.Reset(vfs.NewInput(ctx, file))
	granule, err := reader.Range(marks.At(0), marks.At(1), 0)
	return len(granule) / width, p.Blame(data.Name, err)
}
