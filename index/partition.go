package index

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A partitionKey judges a part by one box: the range of each column that the key uses, and then
// the value of each of its expressions.
type partitionKey struct {
	names           []string
	columns, values boundKeys
	stored          []*types.Type // of the values in partition.dat; nil if they cannot be used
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
	t.disableUnsafeForFinal(p.columns.keys)
	if values, ok := t.bindAll(t.PartitionKey.Exprs); ok {
		if p.stored = storedTypes(values.keys); p.stored != nil {
			p.values = values
		}
	}
	if !t.settings.FinalPerPartition {
		t.disableUnsafeForFinal(p.values.keys)
	}
	for i, key := range p.values.keys {
		if key.Clock == condition.UnknownClock { // the columns' ranges need no margin
			p.values.keys[i].Expr = nil
		}
	}
	ranges := condition.NewRanges(slices.Concat(p.columns.keys, p.values.keys))
	cached := part.Key{Kind: "partition", Name: p.columns.signature() + ";" + p.values.signature()}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := ranges.Compile(conditions...)
		if !test.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			if trusted, err := c.TrustsKey(t.PartitionKey); !trusted {
				return among, err
			}
			box, err := part.Cached(c.Part, cached, func() (condition.Box, int64, error) { return p.load(c.Part) })
			if err != nil || test.Judge(box).May(wanted) {
				return among, err
			}
			return roaring.New(), nil
		}
	}
	return boundIndex{"partition", compile, true}, true
}

// domainOf returns the range of a column over all parts, if the partition key has had it recorded.
func (t *table) domainOf(e expr.Expr) (domain condition.Span) {
	column, _ := e.(*expr.Column)
	source, ok := t.SourceOf(column)
	if !ok || source.Virtual || source.Subcolumn != "" || !slices.Contains(t.PartitionKey.Columns, source.Name) {
		return condition.Everything(e.Type())
	}
	for _, p := range t.Snapshot.Parts {
		trusted, _ := p.TrustsKey(t.PartitionKey)
		extremes, err := Extremes(p.Part, t.Column(source.Name))
		if !trusted || extremes == nil || err != nil { // any damage is reported by those who need the file
			return condition.Everything(e.Type())
		}
		domain = domain.Hull(condition.NewExtremes(e.Type(), extremes).Extremes(0))
	}
	return domain
}

func (p *partitionKey) load(from *part.Part) (box condition.Box, size int64, err error) {
	const spanBytes = 256
	for i, t := range p.columns.types {
		blob, err := from.MinMax(p.names[i])
		if err != nil {
			return nil, 0, err
		}
		if from.Dated && t.Kind == types.KindDate {
			blob.Data = vector.Of(from.MinDay, from.MaxDay).Data()
		}
		span := condition.Everything(t)
		if extremes, err := decodeRows(blob.Data, []*types.Type{t}, 1, 2); err == nil {
			span = condition.NewExtremes(t, extremes.Columns[0]).Extremes(0)
		}
		box, size = append(box, span), size+int64(len(blob.Data))+spanBytes
	}
	blob, err := from.PartitionValue()
	if err != nil {
		return nil, 0, err
	}
	values, unreadable := decodeRows(blob.Data, p.stored, 1, 1)
	for i, t := range p.values.types {
		span := condition.Everything(t)
		if unreadable == nil {
			if convert, err := cast.New(p.stored[i], t, cast.Plain, nil); err == nil {
				if value, err := convert(nil, values.Columns[i]); err == nil {
					span = condition.NewColumn(t, value).Value(0)
				}
			}
		}
		box, size = append(box, span), size+spanBytes
	}
	return box, size + int64(len(blob.Data)), nil
}

// storedTypes allows for the older modulo of partition keys, whose result is only as wide as the
// divisor, and signed if either side is. It returns nil where that may change a value.
func storedTypes(keys []condition.Key) []*types.Type {
	list, same := make([]*types.Type, len(keys)), true
	for i, key := range keys {
		list[i] = key.Expr.Type()
		expr.Walk(key.Expr, func(e expr.Expr) bool {
			args := expr.CallOf(e, "modulo")
			if args == nil {
				return true
			}
			left, right := args[0].Type().Bare(), args[1].Type().Bare()
			if !left.IsInteger() || !right.IsInteger() {
				same = false
				return false
			}
			switch narrow := types.Integer(left.IsSigned() || right.IsSigned(), right.Width()); {
			case narrow.Equal(e.Type().Bare()):
			case e == key.Expr && fits(args[1], narrow) && !e.Type().IsNullable():
				list[i] = narrow
			default:
				same = false
			}
			return true
		})
	}
	if !same {
		return nil
	}
	return list
}

// fits reports whether e is a constant that a type holds.
func fits(e expr.Expr, t *types.Type) bool {
	constant, ok := e.(*expr.Const)
	if !ok {
		return false
	}
	convert, err := cast.New(e.Type(), t, cast.Accurate, nil)
	if err == nil {
		_, err = convert(nil, constant.Value)
	}
	return err == nil
}
