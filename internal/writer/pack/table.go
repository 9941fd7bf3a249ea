package pack

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/parse"
)

// A Table computes what a part holds beside the stored columns.
type Table struct {
	layout Layout
	table  *catalog.Table
	binder *bind.Binder
	stored []*expr.Column

	primaryKey, partitionKey, partitionColumns key
	indexes                                    []Index
	indexKeys                                  []key
}

// KeepMasked has parts store the value under each NULL, as a server's INSERT does. assumeNotNull shows it.
func (t *Table) KeepMasked() { t.layout.KeepsMasked = true }

// A key is some expressions over the stored columns.
type key struct {
	columns []Column // without values
	program *expr.Program
}

// NewTable binds a definition. Parts will have the given columns: the table's stored ones, and any
// of ClickHouse's own such as _block_number. The binder has the server's settings and time zone.
func NewTable(binder *bind.Binder, table *catalog.Table, stored []*expr.Column) (t *Table, err error) {
	t = &Table{table: table, binder: binder, stored: stored}
	if t.layout, err = LayoutOf(table); err != nil {
		return nil, err
	}
	if t.primaryKey, err = t.bindKey(table.PrimaryKey.Exprs); err != nil {
		return nil, fmt.Errorf("primary key: %w", err)
	}
	if t.partitionKey, err = t.bindKey(catalog.StoredKey(table.PartitionKey.Exprs)); err != nil {
		return nil, fmt.Errorf("partition key: %w", err)
	}
	var names []parse.Expr
	for _, name := range table.PartitionKey.Columns {
		names = append(names, &parse.Ident{Parts: []string{name}})
	}
	if t.partitionColumns, err = t.bindKey(names); err != nil {
		return nil, err
	}
	return t, t.bindIndexes()
}

// bindIndexes leaves out one that needs a function which we lack. A part without it is merely read in full.
func (t *Table) bindIndexes() error {
	for _, definition := range t.table.Indexes {
		key, err := t.bindKey(definition.Key.Exprs)
		if errors.Is(err, errs.ErrUnsupported) {
			continue
		}
		if err != nil {
			return fmt.Errorf("index %s: %w", definition.Name, err)
		}
		index, err := NewIndex(definition.IndexDef, key.columns)
		if err != nil {
			return err
		}
		if index.entry != nil {
			t.indexes, t.indexKeys = append(t.indexes, index), append(t.indexKeys, key)
		}
	}
	return nil
}

// Omitted names the indexes and projections that parts go without, each after its kind.
func (t *Table) Omitted() (names []string) {
	for _, definition := range t.table.Indexes {
		if !slices.ContainsFunc(t.indexes, func(index Index) bool { return index.name == definition.Name }) {
			names = append(names, "INDEX "+definition.Name)
		}
	}
	for _, projection := range t.table.Projections {
		names = append(names, "PROJECTION "+projection.Name)
	}
	return names
}

func (t *Table) bindKey(list []parse.Expr) (k key, err error) {
	bound := make([]expr.Expr, len(list))
	for i, syntax := range list {
		if bound[i], err = t.bind(syntax, 0); err != nil {
			return k, err
		}
		name := parse.ColumnName(syntax)
		if column, ok := bound[i].(*expr.Column); ok {
			name = column.Name
		}
		k.columns = append(k.columns, Column{Name: name, Type: bound[i].Type()})
	}
	k.program = expr.Compile(t.stored, bound...)
	return k, nil
}

// bind expands ALIAS columns, which is what depth counts.
func (t *Table) bind(syntax parse.Expr, depth int) (expr.Expr, error) {
	return t.binder.Over(syntax, t.table.ColumnNames(), func(name string) (expr.Expr, error) {
		if at := slices.IndexFunc(t.stored, func(c *expr.Column) bool { return c.Name == name }); at >= 0 {
			return t.stored[at], nil
		}
		column := t.table.Column(name)
		switch {
		case column == nil || column.DefaultKind != parse.Alias:
			return nil, nil
		case column.Err != nil:
			return nil, column.Err
		case depth > len(t.table.Columns):
			return nil, fmt.Errorf("the expression of %s depends on itself", name)
		}
		value, err := t.bind(column.Default, depth+1)
		if err != nil {
			return nil, err
		}
		return expr.Cast(t.binder.Env, value, column.Type)
	})
}

func (k key) of(rows vector.Batch) ([]Column, error) {
	values, err := k.program.Run(nil, rows)
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(k.columns)
	for i := range columns {
		columns[i].Values = vector.Flatten(nil, values[i])
	}
	return columns, nil
}

func (t *Table) contentsOf(rows vector.Batch) (p *contents, err error) {
	p = &contents{Layout: t.layout, Indexes: slices.Clone(t.indexes)}
	for i, column := range t.stored {
		p.Columns = append(p.Columns, Column{column.Name, column.Type(), rows.Columns[i]})
	}
	if p.PrimaryKey, err = t.primaryKey.of(rows); err != nil {
		return nil, fmt.Errorf("primary key: %w", err)
	}
	if p.PartitionKey, err = t.partitionKey.of(rows.Slice(nil, 0, 1)); err != nil {
		return nil, fmt.Errorf("partition key: %w", err)
	}
	if p.PartitionColumns, err = t.partitionColumns.of(rows); err != nil {
		return nil, err
	}
	for i, key := range t.indexKeys {
		if p.Indexes[i].key, err = key.of(rows); err != nil {
			return nil, fmt.Errorf("index %s: %w", p.Indexes[i].name, err)
		}
	}
	if p.SharesSizes {
		err = CheckNested(p.Columns)
	}
	return p, err
}

// CheckNested holds the members of each Nested to the same lengths, which a part stores once.
func CheckNested(columns []Column) error {
	offsetsOf := func(c Column) []int { return vector.Unwrap(nil, c.Values).(*vector.Array).Offsets }
	first := map[string]Column{}
	for _, column := range columns {
		owner, ok := encode.NestedOwner(column.Name, column.Type)
		if !ok {
			continue
		}
		if sibling, met := first[owner]; !met {
			first[owner] = column
		} else if !slices.Equal(offsetsOf(sibling), offsetsOf(column)) {
			return fmt.Errorf("the arrays of %s and %s differ in length", sibling.Name, column.Name)
		}
	}
	return nil
}

func (t *Table) hasJSON() bool {
	return slices.ContainsFunc(t.stored, func(c *expr.Column) bool {
		return c.Type().Contains(func(inner *types.Type) bool { return inner.Kind == types.KindJSON })
	})
}
