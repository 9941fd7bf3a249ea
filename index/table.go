package index

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A table binds the keys of a table for one scan.
type table struct {
	*plan.Table
	request    Request
	settings   *settings.Settings
	writerZone *calendar.Zone
	asked      []*expr.Column // the columns that the conditions use
	sorting    []expr.Expr    // under FINAL, the sorting key
}

func newTable(request Request) *table {
	scan := request.Scan
	t := &table{Table: scan.Table, request: request, settings: request.Env.Settings, writerZone: request.Env.WriterZone()}
	t.asked = expr.Columns(scan.Conditions...)
	if scan.Final {
		t.sorting, _, _ = bindInZone(t.Table, t.SortingKey.Exprs, t.writerZone) // FINAL reports a key that we cannot compute
	}
	return t
}

// indexes returns the indexes that know a column of the conditions, the cheapest first.
func (t *table) indexes() (indexes []boundIndex) {
	add := func(index boundIndex, ok bool) {
		if ok {
			indexes = append(indexes, index)
		}
	}
	add(t.virtualColumns())
	if t.settings.PartitionPruning {
		add(t.partitionKey())
	}
	if t.settings.PrimaryKey {
		add(t.primaryKey())
		add(t.rowNumbers())
	}
	if t.settings.SkipIndexes {
		for _, kind := range [...]string{"minmax", "set", "bloom_filter", "text", "tokenbf_v1", "ngrambf_v1"} {
			for _, index := range t.Indexes {
				if strings.EqualFold(index.Type.Name, kind) {
					add(t.skipIndex(index, kind))
				}
			}
		}
		for _, index := range t.request.Temporary.on(t.Table.Table) {
			add(t.temporaryIndex(index))
		}
	}
	return indexes
}

// asks reports whether the conditions use one of some stored columns.
func (t *table) asks(names []string) bool {
	return slices.ContainsFunc(t.asked, func(column *expr.Column) bool {
		origin, _ := t.OriginOf(column)
		return slices.Contains(names, origin.Name)
	})
}

// boundKeys are the expressions of a key, and the types of their stored values.
type boundKeys struct {
	exprs []expr.Expr
	types []*types.Type
	zoned []bool // which depend on the time zone
	keys  []condition.Key
}

// signature tells apart, in the cache, what was decoded for different definitions.
func (b boundKeys) signature() string { return types.List(b.types) }

// bind fails if the conditions use none of the key's columns, or if it has a function that we lack.
func (t *table) bind(key catalog.Key) (bound boundKeys, ok bool) {
	if !t.asks(key.Columns) {
		return bound, false
	}
	return t.bindAll(key.Exprs)
}

// bindAll takes the stored values to have been computed in the writer's zone. For the keys that
// depend on it, the caller has to verify that, or else use inAnyZone.
func (t *table) bindAll(list []parse.Expr) (bound boundKeys, ok bool) {
	exprs, zoned, err := bindInZone(t.Table, list, t.writerZone)
	if err != nil || slices.ContainsFunc(exprs, func(e expr.Expr) bool { return !expr.IsRepeatable(e) }) {
		return bound, false
	}
	bound = boundKeys{exprs, typesOf(exprs), zoned, make([]condition.Key, len(list))}
	for i, e := range exprs {
		if bound.keys[i].Expr = e; zoned[i] && t.writerZone.Name() != t.settings.SessionZone.Name() {
			bound.keys[i].Zone = condition.OtherZone
		}
	}
	return bound, true
}

// inAnyZone returns keys that are right whichever zone their values were computed in. FINAL also
// wants the other rows of a sorting key, which a margin around the matching ones need not reach.
func (t *table) inAnyZone(key catalog.Key, bound boundKeys) []condition.Key {
	keys := slices.Clone(bound.keys)
	for i, zoned := range bound.zoned {
		if !zoned {
			continue
		}
		keys[i] = condition.Key{}
		if e, err := t.Bind(key.Exprs[i], calendar.UTC); err == nil && !t.request.Scan.Final {
			keys[i] = condition.InAnyZone(e)
		}
	}
	return keys
}

// sameInAllVersions reports whether all the versions of a row that FINAL merges agree in a key.
// Pruning by any other could hide the newest version and bring an older one to light.
func (t *table) sameInAllVersions(key condition.Key) bool {
	if !t.request.Scan.Final {
		return true
	}
	agree := true
	expr.Walk(key.Expr, func(e expr.Expr) bool {
		if slices.ContainsFunc(t.sorting, func(sorted expr.Expr) bool { return expr.Equal(sorted, e) }) {
			return false
		}
		_, isColumn := e.(*expr.Column)
		agree = agree && !isColumn
		return agree
	})
	return agree
}

// disableUnsafeForFinal disables the keys that FINAL forbids.
func (t *table) disableUnsafeForFinal(keys []condition.Key) {
	for i, key := range keys {
		if key.Expr != nil && !t.sameInAllVersions(key) {
			keys[i].Expr = nil
		}
	}
}
