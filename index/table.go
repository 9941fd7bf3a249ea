package index

import (
	"cmp"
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
	request  Request
	settings *settings.Settings
	asked    []*expr.Column // the columns that the conditions use
	sorting  []expr.Expr    // under FINAL, the sorting key
}

func newTable(request Request) *table {
	scan := request.Scan
	t := &table{Table: scan.Table, request: request, settings: request.Env.Settings, asked: expr.Columns(scan.Conditions...)}
	if scan.Final {
		for _, e := range t.SortingKey.Exprs {
			if bound, err := t.Bind(e, t.settings.SessionZone); err == nil {
				t.sorting = append(t.sorting, bound)
			}
		}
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
		source, _ := t.SourceOf(column)
		return slices.Contains(names, source.Name)
	})
}

// boundKeys are the expressions of a key, and the types of their stored values.
type boundKeys struct {
	keys  []condition.Key
	types []*types.Type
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

func (t *table) bindAll(list []parse.Expr) (boundKeys, bool) {
	bound := boundKeys{make([]condition.Key, len(list)), make([]*types.Type, len(list))}
	session, writer := t.settings.SessionZone, t.settings.WriterZone
	for i, syntax := range list {
		e, err := t.Bind(syntax, cmp.Or(writer, calendar.UTC))
		if err != nil || expr.IsVolatile(e) {
			return bound, false
		}
		bound.keys[i].Expr, bound.types[i] = e, e.Type()
		switch {
		case writer != nil && writer.Name() == session.Name() || !condition.DependsOnZone(e):
		case writer != nil:
			bound.keys[i].Clock = condition.WriterClock
		default:
			bound.keys[i].Clock = condition.UnknownClock
		}
	}
	return bound, true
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
		if !t.sameInAllVersions(key) {
			keys[i].Expr = nil
		}
	}
}
