package bind

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/logtable"
)

// streamedRows is a table whose stored columns are read from front to back.
type streamedRows struct {
	env       *function.Env
	table     *catalog.Table
	node      *plan.Stream
	constants map[string]expr.Expr
}

func (s *scope) streamedRows(t *catalog.Table) *streamedRows {
	return &streamedRows{env: s.env, table: t, node: &plan.Stream{Name: t.String()}, constants: namesOfTable(t)}
}

func (r *streamedRows) names(all bool) []string   { return columnNames(r.env, r.table.Columns, all) }
func (r *streamedRows) build() (plan.Node, error) { return r.node, nil }

func (r *streamedRows) column(name string, path []string) (expr.Expr, error) {
	stored := r.table.Column(name)
	switch {
	case stored == nil && r.constants[name] != nil:
		return member(r.env, r.constants[name], path)
	case stored == nil:
		return nil, nil
	case stored.Err != nil:
		return nil, stored.Err
	}
	at := slices.IndexFunc(r.node.Output, func(column *expr.Column) bool { return column.Name == name })
	if at < 0 {
		at, r.node.Output = len(r.node.Output), append(r.node.Output, expr.NewColumn(name, stored.Type))
	}
	return member(r.env, r.node.Output[at], path)
}

// emptyRows is a table without rows.
func (s *scope) emptyRows(t *catalog.Table) rowSource {
	rows := s.streamedRows(t)
	rows.node.Read = func(*vector.Arena, []*expr.Column, func(vector.Batch) error) error { return nil }
	return s.declaredRows(t.Columns, rows)
}

// bytesPerRow is a guess, for tables whose files do not count their rows.
const bytesPerRow = 16

// insertedRows is the rows of a Log, Set or Join table as they were inserted.
func (s *scope) insertedRows(t *catalog.Table) (*streamedRows, error) {
	files, err := s.binder.reads.filesOf(s.binder.Context, t)
	if err != nil {
		return nil, err
	}
	rows := s.streamedRows(t)
	rows.node.Rows = float64(files.Bytes()) / bytesPerRow
	rows.node.Read = func(a *vector.Arena, columns []*expr.Column, emit func(vector.Batch) error) error {
		request := logtable.Request{StateLength: registry.StateLength, Arena: a}
		for _, column := range columns {
			request.Columns = append(request.Columns, logtable.Column{Name: column.Name, Type: column.Type()})
		}
		if len(columns) == 0 { // only decoding one counts the rows
			first := slices.IndexFunc(t.Columns, func(c *catalog.Column) bool { return isStored(c) && c.Err == nil })
			if first < 0 {
				return errs.Unsupported("table %s has no column that can be read", t)
			}
			request.Columns = []logtable.Column{{Name: t.Columns[first].Name, Type: t.Columns[first].Type}}
		}
		return files.Read(s.binder.Context, request, func(batch vector.Batch) error {
			return emit(vector.Batch{Columns: batch.Columns[:len(columns)], Rows: batch.Rows})
		})
	}
	return rows, nil
}

// Inserted returns a query for the stored columns of a Log, Set or Join table, with the rows as they were inserted.
func (b *Binder) Inserted(t *catalog.Table) (*Query, error) {
	rows, err := b.root().insertedRows(t)
	if err != nil {
		return nil, err
	}
	query := &Query{Node: rows.node, Env: b.Env}
	for _, column := range t.Columns {
		if !isStored(column) {
			continue
		}
		if _, err := rows.column(column.Name, nil); err != nil {
			return nil, err
		}
		query.Names = append(query.Names, column.Name)
	}
	return query, nil
}

// setRows is the distinct rows of a Set table.
func (s *scope) setRows(t *catalog.Table) (rowSource, error) {
	query, err := s.binder.Inserted(t)
	if err != nil {
		return nil, err
	}
	return s.rowsIn(&plan.Distinct{Unary: plan.Unary{Input: query.Node}, Keys: query.Node.Columns()}), nil
}
