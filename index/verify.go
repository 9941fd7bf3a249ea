package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// No file says in which time zone a key such as toDate(ts) was computed, and the zone that we are
// told may not have been the server's when it wrote a part. So before the primary index of such a
// key is relied on, it is verified: the key is computed again from the rows of some granules.
// What that shows is cached with the part.

// A Verification is what a part's rows say of a key in its zone.
type Verification uint8

const (
	// Unverifiable rows are damaged, or not stored in the table's types.
	Unverifiable Verification = iota
	// Verified rows have the keys that the primary index gives them.
	Verified
	// Refuted rows were sorted in another zone.
	Refuted
)

// A sample is spread evenly over a part. It has about sampleRows rows, in at most sampleGranules granules.
const sampleRows, sampleGranules = 16 << 10, 256

func sampleOf(p *part.Part, granules *part.Granules) *roaring.Bitmap {
	n, sample := granules.Len(), roaring.New()
	count := min(max(sampleRows*n/max(p.Rows, 1), 2), sampleGranules, n)
	for i := range count {
		sample.AddInt((2*i + 1) * n / (2 * count))
	}
	return sample
}

// VerifySample verifies a primary key on a sample of a part.
func (k Key) VerifySample(request Request, p *catalog.TablePart) (Verification, error) {
	granules, err := p.Granules(request.Context)
	if err != nil {
		return Unverifiable, err
	}
	return verifier{Key: k, part: p}.verify(request, sampleOf(p.Part, granules))
}

// VerifyOrder verifies a sorting key on the selected granules of a part, and that their rows ascend by it:
// strictly, if a merge has left one row for each key.
func (k Key) VerifyOrder(request Request, p *SelectedPart, strictly bool) (Verification, error) {
	// Columns that ALTER has added to the key have one value in the parts that lack them.
	for len(k.Exprs) > len(k.table.PrimaryKey.Exprs) && !k.storedIn(request.Context, p.TablePart, k.Exprs[len(k.Exprs)-1]) {
		k.Exprs = k.Exprs[:len(k.Exprs)-1]
	}
	if !k.DependsOnZone() {
		return Verified, nil
	}
	return verifier{Key: k, part: p.TablePart, ascending: true, strictly: strictly}.verify(request, granulesOf(p.Ranges))
}

func (k Key) storedIn(ctx context.Context, p *catalog.TablePart, e expr.Expr) bool {
	return slices.ContainsFunc(namesOf(k.table, expr.Columns(e)), func(name string) bool {
		stored, err := p.Stored(ctx, name)
		return stored != nil || err != nil
	})
}

// A verifier checks one key against one part.
type verifier struct {
	Key
	part      *catalog.TablePart
	ascending bool // the order of the rows within a granule is checked too
	strictly  bool
}

// verified is what has been found out about a part so far.
type verified struct {
	mu       sync.Mutex
	granules roaring.Bitmap
	refuted  bool
}

// errRefuted stops the other jobs once one has found a row that does not fit.
var errRefuted = errors.New("a row does not fit the primary index")

// verify reads those of some granules that have not been verified before.
func (v verifier) verify(request Request, granules *roaring.Bitmap) (Verification, error) {
	if trusted, err := v.part.TrustsKey(request.Context, catalog.Key{Columns: namesOf(v.table, expr.Columns(v.Exprs...))}); !trusted {
		return Unverifiable, err
	}
	switch err := v.readNew(request, granules); {
	case err == nil:
		return Verified, nil
	case errors.Is(err, errRefuted):
		return Refuted, nil
	case errors.Is(err, errs.ErrCorrupt): // it is for the scan to report, if it needs those rows
		return Unverifiable, nil
	default:
		return Unverifiable, err
	}
}

func (v verifier) readNew(request Request, granules *roaring.Bitmap) error {
	known, err := v.known(request.Context)
	if err != nil {
		return err
	}
	unread, refuted := known.without(granules)
	if refuted {
		return errRefuted
	}
	jobs := slices.Collect(slices.Chunk(unread.ToArray(), granulesPerJob))
	err = request.each(len(jobs), func(i int, _ bool) error { return v.read(request.Context, jobs[i]) })
	known.mu.Lock()
	defer known.mu.Unlock()
	if err == nil {
		known.granules.Or(unread)
	}
	known.refuted = known.refuted || errors.Is(err, errRefuted)
	return err
}

func (v verifier) known(ctx context.Context) (*verified, error) {
	key := part.Key{Kind: "verified granules", Name: fmt.Sprint(v.zone.Name(), " ", len(v.Exprs), v.ascending, v.strictly)}
	return part.Cached(ctx, v.part.Part, key, func() (*verified, int64, error) {
		entries, err := v.entries(ctx)
		if err != nil {
			return nil, 0, err
		}
		// A server that merges parts from another zone leaves their rows, and so the index, out of order.
		const overhead, mostPerGranule = 256, 2
		return &verified{refuted: !ascends(v.order(len(entries.Columns)), entries, false)}, overhead + mostPerGranule*int64(entries.Rows), nil
	})
}

// without returns those of some granules that have not been verified.
func (known *verified) without(granules *roaring.Bitmap) (rest *roaring.Bitmap, refuted bool) {
	known.mu.Lock()
	defer known.mu.Unlock()
	return roaring.AndNot(granules, &known.granules), known.refuted
}

func (v verifier) entries(ctx context.Context) (vector.Batch, error) {
	primary := v.Exprs[:len(v.table.PrimaryKey.Exprs)]
	if len(primary) == 0 {
		return vector.Batch{}, nil
	}
	return PrimaryKeys(ctx, v.part.Part, primary)
}

// order returns that of the key's first expressions.
func (k Key) order(exprs int) sorting.Order {
	order := make(sorting.Order, exprs)
	for i := range order {
		order[i] = sorting.Key{Column: i, Descending: k.table.SortingKey.Descending[i], Nulls: vector.NullsHigh}
	}
	return order
}

// read returns errRefuted unless the rows of some granules fit the key.
func (v verifier) read(ctx context.Context, granules []uint32) error {
	entries, err := v.entries(ctx)
	if err != nil {
		return err
	}
	columns := expr.Columns(v.Exprs...)
	reader, err := openGranules(ctx, v.table, v.part, columns)
	if err != nil {
		return err
	}
	defer reader.close()
	if v.ascending && granules[0] > 0 { // for the border between two jobs
		granules = slices.Concat([]uint32{granules[0] - 1}, granules)
	}
	program, order := expr.Compile(columns, v.Exprs...), v.order(len(v.Exprs))
	var previous []vector.Vector // the last key of the granule before
	for _, granule := range granules {
		keys, err := reader.read(int(granule))
		if err == nil {
			keys.Columns, err = program.Run(reader.arena, keys)
		}
		switch {
		case err != nil:
			return err
		case entries.Rows > 0 && !v.fitsEntries(ctx, reader.arena, keys, entries, int(granule)):
			return errRefuted
		case !v.ascending:
			continue
		case !ascends(order, keys, v.strictly) || previous != nil && !inOrder(order.Compare(previous, 0, keys.Columns, 0), v.strictly):
			return errRefuted
		}
		previous = keys.Slice(reader.arena, keys.Rows-1, keys.Rows).Columns
		for i, e := range v.Exprs {
			previous[i] = vector.Clone(e.Type(), previous[i])
		}
	}
	return nil
}

// fitsEntries reports whether a granule's keys begin with its entry of the primary index, and lie between that and the next.
func (v verifier) fitsEntries(ctx context.Context, a *vector.Arena, keys, entries vector.Batch, granule int) bool {
	order := v.order(len(entries.Columns))
	anyBefore := func(entry int) bool {
		return slices.Contains(order.Precedes(a, keys.Columns, entries.Slice(a, entry, entry+1).Columns), 1)
	}
	if order.Compare(keys.Columns, 0, entries.Columns, granule) != 0 || anyBefore(granule) {
		return false
	}
	if granule+1 == entries.Rows { // old parts have no entry for their last row
		return true
	}
	if granules, _ := v.part.Granules(ctx); granule+1 == granules.Len() && order.Compare(keys.Columns, keys.Rows-1, entries.Columns, granule+1) != 0 {
		return false
	}
	for i := range order {
		order[i].Descending = !order[i].Descending
	}
	return !anyBefore(granule + 1)
}

func ascends(order sorting.Order, rows vector.Batch, strictly bool) bool {
	for row := 1; row < rows.Rows; row++ {
		if !inOrder(order.Compare(rows.Columns, row-1, rows.Columns, row), strictly) {
			return false
		}
	}
	return true
}

func inOrder(comparison int, strictly bool) bool {
	return comparison < 0 || comparison == 0 && !strictly
}
