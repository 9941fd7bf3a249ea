package index

import (
	"context"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// PrimaryKeys returns the primary index of a part that trusts it: the key of each granule's first
// row and, if the part has a final mark, of its last row. The values are shared.
func PrimaryKeys(ctx context.Context, p *part.Part, key []expr.Expr) (vector.Batch, error) {
	return part.Cached(ctx, p, part.Key{Kind: "primary keys"}, func() (vector.Batch, int64, error) {
		granules, err := p.Granules(ctx)
		if err != nil {
			return vector.Batch{}, 0, err
		}
		blob, err := p.PrimaryIndex(ctx)
		if err != nil {
			return vector.Batch{}, 0, err
		}
		rows := granules.Len()
		if granules.FinalMark {
			rows++
		}
		keys, err := decodeRows(blob.Data, typesOf(key), rows, 1)
		return keys, int64(keys.Bytes()), p.Blame(blob.File, err)
	})
}

// Extremes returns the least and the greatest value, as two rows, that a part has recorded for a
// column of the partition key. It returns nil if there is no record. The values are shared.
func Extremes(ctx context.Context, p *part.Part, column *catalog.Column) (vector.Vector, error) {
	return part.Cached(ctx, p, part.Key{Kind: "extremes", Name: column.Name}, func() (vector.Vector, int64, error) {
		if p.Dated {
			return vector.Of(p.MinDay, p.MaxDay), 4, nil
		}
		blob, err := p.MinMax(ctx, column.Name)
		if blob.File == "" || err != nil {
			return nil, 0, err
		}
		values, err := decodeRows(blob.Data, []*types.Type{column.Type}, 1, 2)
		if err != nil {
			return nil, 0, p.Blame(blob.File, err)
		}
		return values.Columns[0], int64(values.Bytes()), nil
	})
}

// partitionValues returns a part's value of each expression of the partition key, or nil for one that cannot be used.
func partitionValues(ctx context.Context, p *part.Part, key []expr.Expr) ([]vector.Vector, error) {
	blob, err := p.PartitionValue(ctx)
	if err != nil {
		return nil, err
	}
	values, stored := make([]vector.Vector, len(key)), storedTypes(key)
	if stored == nil {
		return values, nil
	}
	if row, err := decodeRows(blob.Data, stored, 1, 1); err == nil {
		for i, e := range key {
			if convert, err := cast.New(stored[i], e.Type(), cast.Plain, nil); err == nil {
				values[i], _ = convert(nil, row.Columns[i])
			}
		}
	}
	return values, nil
}

// storedTypes allows for the older modulo of partition keys, whose result is only as wide as the
// divisor, and signed if either side is. It returns nil where that may change a value.
func storedTypes(keys []expr.Expr) []*types.Type {
	list, same := make([]*types.Type, len(keys)), true
	for i, key := range keys {
		list[i] = key.Type()
		expr.Walk(key, func(e expr.Expr) bool {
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
			case e == key && fits(args[1], narrow) && !e.Type().IsNullable():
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
