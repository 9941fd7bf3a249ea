// Package final reads a table as it would be if all its parts were merged.
//
// The primary indexes cut the keys into slices, which workers take one at a time. Within a slice the
// parts are read side by side, a granule or so of each in memory. Rows that no later granule can
// share a key with are put in order, and the engine's rule makes what it will of each key's rows.
package final

import (
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// A merge is what the workers of one scan share.
type merge struct {
	scan.Request
	out workers.Sink

	// A row is the scan's output, then what the rule needs, then the rest of the key.
	row     []expr.Expr
	types   []*types.Type
	program *expr.Program // makes a row from what is read
	order   sorting.Order
	rule    rule

	key index.Key // the sorting key
	// unsorted holds the parts whose rows may not ascend by the key, because they were written in another time zone.
	unsorted map[int]bool

	merging *scan.Job // reads what a row is made from
	plain   *scan.Job // reads the output alone
}

// A rule turns each group of rows into any number of rows of the scan's output.
type rule func(w *workers.Worker, g groups) (vector.Batch, error)

// Run pushes the rows of a scan with FINAL. With one worker they come in the order of their keys.
func Run(request scan.Request, parts []index.SelectedPart, out workers.Sink) error {
	request, out = withCountedColumn(request, out)
	m := &merge{Request: request, out: out, row: expr.List(request.Scan.Output)}
	err := m.bind()
	if err != nil || len(parts) == 0 {
		return err
	}
	m.Preload(parts, func(p *index.SelectedPart) { _, _ = p.PrimaryIndex(m.Team.Context()) })
	if err := m.findUnsorted(parts); err != nil {
		return err
	}
	request.Expect(parts)
	wider := *request.Scan
	wider.Output, wider.Limit = expr.Columns(m.row...), 0
	m.program = expr.Compile(wider.Output, m.row...)
	if m.plain, err = scan.NewJob(request, parts); err != nil {
		return err
	}
	defer m.plain.Close()
	request.Scan = &wider
	if m.merging, err = scan.NewJob(request, parts); err != nil {
		return err
	}
	defer m.merging.Close()
	work, err := m.slices(parts)
	if err != nil {
		return err
	}
	ahead := m.merging.LookAhead(len(work), func(i int) (task scan.Task) {
		for _, in := range work[i].inputs {
			task = append(task, scan.Portion{Part: in.part, Ranges: in.ranges})
		}
		return task
	})
	defer ahead.Close()
	return m.Team.Each(m.Team.Size(), len(work), func(w *workers.Worker, i int) error {
		defer ahead.Done(i)
		return m.run(w, work[i])
	})
}

func (m *merge) bind() (err error) {
	table := m.Scan.Table
	if m.key, err = index.BindKey(table, table.SortingKey, m.Env.WriterZone()); err != nil {
		return err
	}
	if m.key.DependsOnZone() {
		m.Env.WriterZone().Use()
	}
	for i, e := range m.key.Exprs {
		m.order = append(m.order, sorting.Key{Column: m.place(e), Descending: table.SortingKey.Descending[i], Nulls: vector.NullsHigh})
	}
	if m.rule, err = m.newRule(table.Engine); err != nil {
		return err
	}
	for _, e := range m.row {
		m.types = append(m.types, e.Type())
	}
	return nil
}

func (m *merge) newRule(engine catalog.Engine) (rule, error) {
	for _, name := range []string{engine.Version, engine.IsDeleted, engine.Sign} {
		if column := m.Scan.Table.Column(name); name != "" && (column == nil || column.Type == nil) {
			return nil, errs.Corrupt("the engine of %s names %s, which is no readable column", m.Scan.Table, name)
		}
	}
	switch engine.Family {
	case catalog.Replacing:
		return m.replacing(engine), nil
	case catalog.Collapsing:
		return m.collapsing(engine), nil
	case catalog.VersionedCollapsing:
		return m.versionedCollapsing(engine), nil
	case catalog.Summing, catalog.Aggregating, catalog.Coalescing:
		return m.combining(engine)
	}
	return nil, errs.Unsupported("FINAL on a %sMergeTree", engine.Family)
}

// place returns where a row holds a value, and adds it if need be.
func (m *merge) place(e expr.Expr) int {
	at := slices.IndexFunc(m.row, func(other expr.Expr) bool { return expr.Equal(e, other) })
	if at < 0 {
		at, m.row = len(m.row), append(m.row, e)
	}
	return at
}

const absent = -1

// placeColumn is place for a column that the engine names, if it does.
func (m *merge) placeColumn(name string) int {
	if name == "" {
		return absent
	}
	table := m.Scan.Table
	return m.place(table.ColumnOf(plan.Origin{Name: name}, table.Column(name).Type))
}

// isMerged reports whether the rule would leave a part's rows alone if it met no others,
// because the merge that made the part has applied it already.
func (m *merge) isMerged(p *index.SelectedPart) bool {
	engine := m.Scan.Table.Engine
	return p.Level > 0 && engine.IsDeleted == "" && engine.Sign == "" && !m.unsorted[p.Index]
}
