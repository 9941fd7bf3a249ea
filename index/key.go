package index

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A Key is a table's sorting key or its primary key, bound in one time zone.
type Key struct {
	Exprs []expr.Expr
	// AnyZone counts the first expressions that have the same values in every zone.
	AnyZone int

	table *plan.Table
	zone  *calendar.Zone
}

// BindKey binds a table's sorting key or its primary key. That does not count as a use of the zone.
func BindKey(table *plan.Table, key catalog.Key, zone *calendar.Zone) (Key, error) {
	exprs, zoned, err := bindInZone(table, key.Exprs, zone)
	return newKey(table, exprs, zoned, zone), err
}

func newKey(table *plan.Table, exprs []expr.Expr, zoned []bool, zone *calendar.Zone) Key {
	k := Key{Exprs: exprs, AnyZone: len(exprs), table: table, zone: zone}
	if first := slices.Index(zoned, true); first >= 0 {
		k.AnyZone = first
	}
	return k
}

// DependsOnZone reports whether a server in another zone may have sorted rows otherwise.
func (k Key) DependsOnZone() bool { return k.AnyZone < len(k.Exprs) }

// bindInZone binds expressions of a table's definition, and tells which of them depend on the zone.
func bindInZone(table *plan.Table, list []parse.Expr, zone *calendar.Zone) (bound []expr.Expr, zoned []bool, err error) {
	bound, zoned = make([]expr.Expr, len(list)), make([]bool, len(list))
	watched := zone.Watch()
	for i, syntax := range list {
		if bound[i], err = table.Bind(syntax, watched); err != nil {
			return nil, nil, err
		}
		if zoned[i] = watched.Used(); zoned[i] {
			watched = zone.Watch()
		}
	}
	return bound, zoned, nil
}

func typesOf(list []expr.Expr) []*types.Type {
	all := make([]*types.Type, len(list))
	for i, e := range list {
		all[i] = e.Type()
	}
	return all
}

// namesOf returns the names of some columns of a table, without their subcolumns'.
func namesOf(table *plan.Table, columns []*expr.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		origin, _ := table.OriginOf(column)
		names[i] = origin.Name
	}
	return names
}
