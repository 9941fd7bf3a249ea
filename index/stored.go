package index

import (
	"cmp"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// WriterZone returns the zone in which the table's own expressions were computed or, if that is
// unknown, the session's.
func WriterZone(env *function.Env) *calendar.Zone {
	return cmp.Or(env.Settings.WriterZone, env.Settings.SessionZone)
}

// BindKey binds the expressions of one of a table's keys, in WriterZone.
func BindKey(env *function.Env, table *plan.Table, key catalog.Key) (bound []expr.Expr, err error) {
	bound = make([]expr.Expr, len(key.Exprs))
	for i, e := range key.Exprs {
		if bound[i], err = table.Bind(e, WriterZone(env)); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// DependsOnZone reports whether an expression may have another value in another default zone.
func DependsOnZone(e expr.Expr) bool { return condition.DependsOnZone(e) }

// PrimaryKeys returns the primary index of a part that trusts it: the key of each granule's first
// row and, if the part has a final mark, of its last row. The values are shared.
func PrimaryKeys(p *part.Part, key []expr.Expr) (vector.Batch, error) {
	return part.Cached(p, part.Key{Kind: "primary keys"}, func() (vector.Batch, int64, error) {
		granules, err := p.Granules()
		if err != nil {
			return vector.Batch{}, 0, err
		}
		blob, err := p.PrimaryIndex()
		if err != nil {
			return vector.Batch{}, 0, err
		}
		rows, keyTypes := granules.Len(), make([]*types.Type, len(key))
		if granules.FinalMark {
			rows++
		}
		for i, e := range key {
			keyTypes[i] = e.Type()
		}
		keys, err := decodeRows(blob.Data, keyTypes, rows, 1)
		return keys, int64(keys.Bytes()), p.Blame(blob.File, err)
	})
}

// Extremes returns the least and the greatest value, as two rows, that a part has recorded for a
// column of the partition key. It returns nil if there is no record. The values are shared.
func Extremes(p *part.Part, column *catalog.Column) (vector.Vector, error) {
	return part.Cached(p, part.Key{Kind: "extremes", Name: column.Name}, func() (vector.Vector, int64, error) {
		if p.Dated {
			return vector.Of(p.MinDay, p.MaxDay), 4, nil
		}
		blob, err := p.MinMax(column.Name)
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
