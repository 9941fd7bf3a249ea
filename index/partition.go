package index

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A partitionKey judges a part by one box: the range of each column that the key uses, and then
// the value of each of its expressions.
type partitionKey struct {
	names           []string
	columns, values boundKeys
	cached          part.Key
}

// A partitionBox is the box of one part.
type partitionBox struct {
	condition.Box
	// otherZone is set if a value that depends on the time zone is left out, because the ranges do not confirm it.
	otherZone bool
}

func (t *table) partitionKey() (boundIndex, bool) {
	p := &partitionKey{names: t.PartitionKey.Columns}
	if !t.asks(p.names) {
		return boundIndex{}, false
	}
	idents := make([]parse.Expr, len(p.names))
	for i, name := range p.names {
		idents[i] = &parse.Ident{Parts: []string{name}}
	}
	var ok bool
	if p.columns, ok = t.bindAll(idents); !ok {
		return boundIndex{}, false
	}
	if values, ok := t.bindAll(t.PartitionKey.Exprs); ok && storedTypes(values.exprs) != nil {
		p.values = values
	}
	p.cached = part.Key{Kind: "partition", Name: p.columns.signature() + ";" + p.values.signature() + ";" + t.writerZone.Name()}
	t.disableUnsafeForFinal(p.columns.keys)
	if t.request.Scan.Final && (!t.settings.FinalPerPartition || p.anyInOtherZone(t.request.Context, t.Table)) {
		t.disableUnsafeForFinal(p.values.keys)
	}
	ranges := condition.NewRanges(slices.Concat(p.columns.keys, p.values.keys))
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := ranges.Compile(conditions...)
		if !test.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			if trusted, err := c.TrustsKey(t.request.Context, t.PartitionKey); !trusted {
				return among, err
			}
			box, err := p.boxOf(t.request.Context, c.Part)
			if err != nil || test.Judge(box.Box).May(wanted) {
				return among, err
			}
			return roaring.New(), nil
		}
	}
	return boundIndex{name: "partition", compile: compile, proves: true}, true
}

// anyInOtherZone reports whether some part's value may not be its rows'. To drop only the other parts
// of its partition could then hide the newest version of a row.
func (p *partitionKey) anyInOtherZone(ctx context.Context, table *plan.Table) bool {
	if !slices.Contains(p.values.zoned, true) {
		return false
	}
	table.Snapshot.Preload(ctx, func(each *catalog.TablePart) { _, _ = p.boxOf(ctx, each.Part) })
	return slices.ContainsFunc(table.Snapshot.Parts, func(each *catalog.TablePart) bool {
		if trusted, _ := each.TrustsKey(ctx, table.PartitionKey); !trusted {
			return true
		}
		box, err := p.boxOf(ctx, each.Part)
		return err != nil || box.otherZone
	})
}

func (p *partitionKey) boxOf(ctx context.Context, from *part.Part) (partitionBox, error) {
	return part.Cached(ctx, from, p.cached, func() (partitionBox, int64, error) { return p.load(ctx, from) })
}

// domainOf returns the range of a column over all parts, if the partition key has had it recorded.
func (t *table) domainOf(e expr.Expr) (domain condition.Span) {
	column, _ := e.(*expr.Column)
	origin, ok := t.OriginOf(column)
	if !ok || origin.Virtual || origin.Subcolumn != "" || !slices.Contains(t.PartitionKey.Columns, origin.Name) {
		return condition.Everything(e.Type())
	}
	t.Snapshot.Preload(t.request.Context, func(p *catalog.TablePart) { _, _ = Extremes(t.request.Context, p.Part, t.Column(origin.Name)) })
	for _, p := range t.Snapshot.Parts {
		trusted, _ := p.TrustsKey(t.request.Context, t.PartitionKey)
		extremes, err := Extremes(t.request.Context, p.Part, t.Column(origin.Name))
		if !trusted || extremes == nil || err != nil { // any damage is reported by those who need the file
			return condition.Everything(e.Type())
		}
		domain = domain.Hull(condition.NewExtremes(e.Type(), extremes).Extremes(0))
	}
	return domain
}

func (p *partitionKey) load(ctx context.Context, from *part.Part) (box partitionBox, size int64, err error) {
	const spanBytes = 256
	for i, t := range p.columns.types {
		blob, err := from.MinMax(ctx, p.names[i])
		if err != nil {
			return box, 0, err
		}
		if from.Dated && t.Kind == types.KindDate {
			blob.Data = vector.Of(from.MinDay, from.MaxDay).Data()
		}
		span := condition.Everything(t)
		if extremes, err := decodeRows(blob.Data, []*types.Type{t}, 1, 2); err == nil {
			span = condition.NewExtremes(t, extremes.Columns[0]).Extremes(0)
		}
		box.Box, size = append(box.Box, span), size+int64(len(blob.Data))+spanBytes
	}
	values, err := partitionValues(ctx, from, p.values.exprs)
	for i, value := range values {
		t := p.values.types[i]
		span := condition.Everything(t)
		if value != nil {
			span, size = condition.NewColumn(t, value).Value(0), size+int64(value.Bytes())
		}
		if p.values.zoned[i] && (value == nil || !span.Holds(p.values.exprs[i], p.columns.exprs, box.Box)) {
			span, box.otherZone = condition.Everything(t), true
		}
		box.Box, size = append(box.Box, span), size+spanBytes
	}
	return box, size, err
}
