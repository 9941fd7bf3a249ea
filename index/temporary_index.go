package index

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bloom/v3"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A temporaryIndex holds the filters of one column.
type temporaryIndex struct {
	name   string
	table  parse.TableName
	key    catalog.Key
	budget *memory.Budget

	mutex    sync.Mutex
	parts    map[*part.Part]*partFilters // nil once the index is dropped
	snapshot *catalog.Snapshot           // whose parts those were last compared with
}

// partFilters are those of one stored column. They never change.
type partFilters struct {
	column   string
	granules []*bloom.BloomFilter // nil if they did not fit the budget
	budget   *memory.Budget       // holds what they are charged
}

func newTemporaryIndex(statement *parse.CreateIndex, table *catalog.Table, budget *memory.Budget) (*temporaryIndex, error) {
	column := table.Column(statement.Column)
	switch {
	case table.Kind != catalog.MergeTree:
		return nil, errs.Unsupported("an index on %s, which is no MergeTree table", table)
	case table.IsSharded():
		return nil, errs.Unsupported("an index on %s, which several servers have", table)
	case column == nil:
		return nil, errs.Unknown("column", statement.Column, table.ColumnNames())
	case column.Err != nil:
		return nil, column.Err
	case column.DefaultKind == parse.Alias || column.DefaultKind == parse.Ephemeral:
		return nil, errs.Unsupported("an index on %q, which is not stored", column.Name)
	case !elementOf(column.Type).CanBeNullable():
		return nil, errs.Unsupported("a temporary index on a column of type %s", column.Type)
	}
	key := catalog.Key{Exprs: []parse.Expr{&parse.Ident{Parts: []string{column.Name}}}, Columns: []string{column.Name}}
	return &temporaryIndex{
		name: statement.Name, table: nameOfTable(table), key: key, budget: budget, parts: map[*part.Part]*partFilters{},
	}, nil
}

// elementOf returns the type of what a filter holds for a column: its values, or their elements.
func elementOf(t *types.Type) *types.Type {
	if t.Kind == types.KindArray {
		t = t.Elem()
	}
	return t.Bare()
}

func (x *temporaryIndex) clashes(other *temporaryIndex) bool {
	return x.name == other.name && x.table == other.table
}

func (x *temporaryIndex) drop() {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, filters := range x.parts {
		filters.budget.Close()
	}
	x.parts, x.snapshot = nil, nil
}

// follow lets go of the filters of parts that are no longer active.
func (x *temporaryIndex) follow(snapshot *catalog.Snapshot) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.snapshot == snapshot {
		return
	}
	x.snapshot = snapshot
	active := make(map[*part.Part]bool, len(snapshot.Parts))
	for _, p := range snapshot.Parts {
		active[p.Part] = true
	}
	for p, filters := range x.parts {
		if !active[p] {
			filters.budget.Close()
			delete(x.parts, p)
		}
	}
}

// keep takes over filters, and lets go of those that they replace.
func (x *temporaryIndex) keep(p *part.Part, filters *partFilters) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.parts != nil {
		filters, x.parts[p] = x.parts[p], filters
	}
	if filters != nil {
		filters.budget.Close()
	}
}

// stored returns what a part holds for the column, or nil if a query would see other values.
func (x *temporaryIndex) stored(ctx context.Context, p *catalog.TablePart) (*part.Column, error) {
	if trusted, err := p.TrustsKey(ctx, x.key); !trusted {
		return nil, err
	}
	return p.Stored(ctx, x.key.Columns[0])
}

// build indexes a part.
func (x *temporaryIndex) build(request Request, p *catalog.TablePart) error {
	stored, err := x.stored(request.Context, p)
	if stored == nil {
		return err
	}
	filters, err := buildFilters(request, p.Part, stored.Name, x.budget)
	if err == nil {
		x.keep(p.Part, filters)
	}
	return err
}

// filtersOf returns a part's filters, which it builds if need be, or nil if it has none.
func (x *temporaryIndex) filtersOf(request Request, p *catalog.TablePart) ([]*bloom.BloomFilter, error) {
	stored, err := x.stored(request.Context, p)
	if stored == nil {
		return nil, err
	}
	x.mutex.Lock()
	filters, dropped := x.parts[p.Part], x.parts == nil
	x.mutex.Unlock()
	switch {
	case dropped:
		return nil, nil
	case filters != nil && filters.column == stored.Name:
		return filters.granules, nil
	}
	if filters, err = buildFilters(request, p.Part, stored.Name, x.budget); errors.Is(err, errs.ErrLimit) {
		filters = &partFilters{column: stored.Name}
	} else if err != nil {
		return nil, err
	}
	x.keep(p.Part, filters)
	return filters.granules, nil
}

func (t *table) temporaryIndex(x *temporaryIndex) (boundIndex, bool) {
	x.follow(t.Snapshot)
	bound, ok := t.bind(x.key)
	if !ok || !elementOf(bound.types[0]).CanBeNullable() {
		return boundIndex{}, false
	}
	t.disableUnsafeForFinal(bound.keys)
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := condition.Absence(bound.keys, conditions, func(requirement condition.Requirement) func(*bloom.BloomFilter) bool {
			if requirement.Values == nil {
				return nil
			}
			probes := locationsOf(requirement.Values)
			if requirement.All {
				probes = [][]uint64{slices.Concat(probes...)}
			}
			return func(filter *bloom.BloomFilter) bool { return slices.ContainsFunc(probes, filter.TestLocations) }
		})
		if !test.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			request := t.request
			if !c.alone {
				request.Parallel = nil
			}
			filters, err := x.filtersOf(request, c.TablePart)
			if filters == nil {
				return among, err
			}
			kept := roaring.New()
			for granule := range roaring.Values(among) {
				if test.Judge(filters[granule]).May(wanted) {
					kept.Add(granule)
				}
			}
			return kept, nil
		}
	}
	return boundIndex{name: x.name, compile: compile}, true
}
