package bind

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// storedRows is a MergeTree table.
type storedRows struct {
	binder *Binder
	env    *function.Env
	scan   *plan.Scan
	listed map[*expr.Column]bool // in scan.Output
	// seesEphemeral is set for a DEFAULT, in which an EPHEMERAL column stands for its own default.
	seesEphemeral bool
	sampling      *sampling // nil without SAMPLE
}

func (s *scope) storedRows(stored *catalog.Table, final bool) (*storedRows, error) {
	snapshot, err := s.binder.snapshot(stored)
	if err != nil {
		return nil, err
	}
	return s.binder.newStoredRows(s.env, &plan.Scan{Table: s.open(stored, snapshot), Final: final}), nil
}

func (s *scope) open(stored *catalog.Table, snapshot *catalog.Snapshot) *plan.Table {
	table := &plan.Table{Table: stored, Snapshot: snapshot, Open: s.open}
	table.Bind = func(e parse.Expr, zone *calendar.Zone) (expr.Expr, error) {
		env, options := *s.env, *s.env.Settings
		env.Settings, options.SessionZone, options.Output = &options, zone, *settings.DefaultOutput
		rows := s.binder.newStoredRows(&env, &plan.Scan{Table: table})
		rows.seesEphemeral = true
		declared := s.binder.declared
		s.binder.declared = nil // the plan is complete by now
		defer func() { s.binder.declared = declared }()
		return rows.definition(e)
	}
	return table
}

func (b *Binder) newStoredRows(env *function.Env, scan *plan.Scan) *storedRows {
	return &storedRows{binder: b, env: env, scan: scan, listed: make(map[*expr.Column]bool)}
}

// snapshot gives every use of a table in one statement the same parts.
func (b *Binder) snapshot(table *catalog.Table) (snapshot *catalog.Snapshot, err error) {
	if b.Parts != nil && b.Parts.IsOf(table) {
		return b.Parts, nil
	}
	if snapshot = b.snapshots[table]; snapshot == nil {
		if b.snapshots == nil {
			b.snapshots = make(map[*catalog.Table]*catalog.Snapshot)
		}
		if b.Env.Settings.Salvage {
			snapshot, err = table.Salvage(b.Context, registry.StateLength)
		} else {
			snapshot, err = table.Snapshot(b.Context)
		}
		if b.snapshots[table] = snapshot; err == nil {
			b.reads.snapshots = append(b.reads.snapshots, snapshot)
		}
	}
	return snapshot, err
}

// Tables returns a new use of each table that has been bound. They may bind while the query runs.
func (b *Binder) Tables() (tables []*plan.Table) {
	own := &Binder{Context: b.Context, Env: b.Env, Catalog: b.Catalog, Run: b.Run, snapshots: b.snapshots}
	for stored := range b.snapshots {
		if rows, err := own.root().storedRows(stored, false); err == nil && rows.scan.Table.Snapshot != nil {
			tables = append(tables, rows.scan.Table)
		}
	}
	slices.SortFunc(tables, func(x, y *plan.Table) int { return strings.Compare(x.String(), y.String()) })
	return tables
}

// definition binds an expression of the table's definition, which sees only the table.
func (r *storedRows) definition(e parse.Expr) (expr.Expr, error) {
	return r.binder.definition(r.env, r, e)
}

func (r *storedRows) build() (plan.Node, error) {
	if r.sampling != nil {
		return r.sampled()
	}
	return r.scan, nil
}

func (r *storedRows) names(all bool) []string { return columnNames(r.env, r.scan.Table.Columns, all) }

func (r *storedRows) column(name string, path []string) (expr.Expr, error) {
	stored := r.scan.Table.Column(name)
	switch {
	case stored == nil && name == "_sample_factor" && r.sampling != nil:
		return r.sampling.factorColumn(), nil
	case stored == nil && plan.VirtualColumns[name] != nil:
		return member(r.env, r.use(plan.Origin{Name: name, Virtual: true}, plan.VirtualColumns[name]), path)
	case stored == nil && len(path) == 0:
		return nestedColumn(r.env, r, name)
	case stored == nil:
		return nil, nil
	case stored.Err != nil:
		return nil, stored.Err
	case stored.DefaultKind == parse.Ephemeral && !r.seesEphemeral:
		return nil, notStored(stored)
	case !isStored(stored):
		return r.binder.computed(r.env, r, stored, path)
	case len(path) == 0:
		return r.use(plan.Origin{Name: name}, stored.Type), nil
	case r.scan.Final: // rows are merged whole
		return member(r.env, r.use(plan.Origin{Name: name}, stored.Type), path)
	}
	origin := plan.Origin{Name: name, Subcolumn: strings.Join(path, ".")}
	if found, ok := subcolumn.Resolve(stored.Type, origin.Subcolumn); ok {
		return r.use(origin, found.Type), nil
	}
	return nil, nil
}

func (r *storedRows) use(origin plan.Origin, t *types.Type) *expr.Column {
	column := r.scan.Table.ColumnOf(origin, t)
	if !r.listed[column] {
		r.listed[column], r.scan.Output = true, append(r.scan.Output, column)
	}
	return column
}

// KeyTypes returns the types of expressions over a table's columns.
func (b *Binder) KeyTypes(stored *catalog.Table, list []parse.Expr) ([]*types.Type, error) {
	bound, err := each(list, b.newStoredRows(b.Env, &plan.Scan{Table: &plan.Table{Table: stored}}).definition)
	return typesOf(bound), err
}
