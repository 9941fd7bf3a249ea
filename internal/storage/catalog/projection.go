package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A Projection is a second copy of each part's rows: in another order, or aggregated.
type Projection struct {
	Name string
	// Aggregates says that it holds the keys of Key and the states of the aggregate functions in
	// Selected, each under its column name. Otherwise it holds the columns that both use.
	Aggregates bool
	Selected   []parse.Expr
	Key        Key // its GROUP BY or ORDER BY, by which it is sorted

	text string
}

func (t *Table) setProjections(definitions []parse.NamedText) {
	for _, definition := range definitions {
		if query := ProjectionQuery(definition.Text); query != nil && t.isPlainProjection(query) {
			t.Projections = append(t.Projections, t.projection(definition, query))
		}
	}
}

// ProjectionQuery parses the text of a projection. It returns nil for a form that we do not know.
func ProjectionQuery(text string) *parse.Select {
	text, _ = lex.CutAtWord(text, "WITH")
	if index, ok := strings.CutPrefix(text, "INDEX "); ok {
		key, kind := lex.CutAtWord(index, "TYPE")
		if strings.TrimSpace(kind) != "TYPE basic" {
			return nil
		}
		text = "(SELECT _part_offset ORDER BY " + key + ")"
	}
	e, _ := parse.Expression(text)
	subquery, ok := e.(*parse.Subquery)
	if !ok {
		return nil
	}
	query, _ := subquery.Query.(*parse.Select)
	return query
}

// isPlainProjection reports whether a query covers all rows, and its names stand for stored columns.
// What an ALIAS column stands for can change after a part is written.
func (t *Table) isPlainProjection(query *parse.Select) bool {
	plain := query.Where == nil && query.With == nil && (query.GroupBy == nil || query.GroupBy.Keys != nil)
	for _, e := range slices.Concat(query.Columns, ProjectionKey(query)) {
		parse.Walk(e, func(e parse.Expr) bool {
			if aliased, ok := e.(*parse.Aliased); ok && query.OrderBy != nil && t.Column(aliased.Name) != nil {
				plain = false
			}
			if column := t.owner(columnName(e)); column != nil && column.DefaultKind == parse.Alias {
				plain = false
			}
			return plain
		})
	}
	return plain
}

// ProjectionKey returns what a projection is sorted by: its GROUP BY or ORDER BY, with aliases resolved.
func ProjectionKey(query *parse.Select) (key []parse.Expr) {
	for _, item := range query.OrderBy {
		key = append(key, parse.KeyElements(item.Expr)...)
	}
	if query.GroupBy != nil {
		key = slices.Clone(query.GroupBy.Keys)
	}
	for i, e := range key {
		for _, column := range query.Columns {
			if aliased, ok := column.(*parse.Aliased); ok && aliased.Name == columnName(e) {
				key[i] = aliased.Expr
			}
		}
	}
	return key
}

func (t *Table) projection(definition parse.NamedText, query *parse.Select) *Projection {
	return &Projection{
		Name: definition.Name, Aggregates: query.OrderBy == nil, Selected: query.Columns, text: definition.Text,
		Key: t.key(&parse.Call{Name: "tuple", Args: ProjectionKey(query)}, nil),
	}
}

// NewColumn returns a column without a default.
func NewColumn(name string, t *types.Type) *Column {
	return &Column{ColumnDef: parse.ColumnDef{Name: name, Type: t.String()}, Type: t}
}

// Projected returns a table with some columns of a projection, among them those of its key.
func (t *Table) Projected(projection *Projection, columns []*Column) *Table {
	projected := &Table{
		Database: t.Database, Name: t.Name + " (projection " + projection.Name + ")", Kind: MergeTree, Definition: t.Definition,
		Settings: t.Settings, Granularity: t.Granularity, Engine: Engine{Family: Plain}, storage: t.storage, byName: map[string]*Column{},
	}
	for _, column := range columns {
		if projected.byName[column.Name] == nil {
			projected.Columns, projected.byName[column.Name] = append(projected.Columns, column), column
		}
	}
	key := slices.Clone(projection.Key.Exprs)
	if projection.Aggregates {
		for i, e := range key {
			key[i] = identifier(parse.ColumnName(e))
		}
	}
	projected.SortingKey = projected.key(&parse.Call{Name: "tuple", Args: key}, nil)
	projected.PrimaryKey = projected.SortingKey
	return projected
}

// With returns a snapshot of other parts, for a scan that has no need of the rest.
func (s *Snapshot) With(parts []*TablePart) *Snapshot {
	return &Snapshot{Parts: parts, table: s.table, listing: s.listing}
}

// Projection returns the part's copy of a projection, or nil unless that was made from the very
// values that a query sees in the given columns.
func (p *TablePart) Projection(ctx context.Context, projection *Projection, columns []string) *part.Part {
	if len(p.pending) > 0 || len(p.Patches) > 0 || p.HasUnverifiedIndexes() || p.Level > 0 && !p.table.mergesProjections() {
		return nil
	}
	schema, err := p.Schema(ctx)
	if err != nil || schema.Column("_row_exists") != nil {
		return nil
	}
	for _, name := range columns {
		if column := p.table.Column(name); column == nil || p.mayHaveRewritten(column) || !column.isIn(schema) {
			return nil
		}
	}
	copied := p.Part.Projection(ctx, projection.Name, projection.text)
	if copied == nil || copied.Rows == 0 || !projection.Aggregates && copied.Rows != p.Rows {
		return nil
	}
	return copied
}

// mayHaveRewritten reports whether a column may have changed while the projections did not, as
// it does in MATERIALIZE COLUMN.
func (p *TablePart) mayHaveRewritten(column *Column) bool {
	return column.TTL != nil || column.DefaultKind == parse.Materialized && p.Mutation > 0
}

// mergesProjections reports whether a merge does to a projection what it does to the rows.
func (t *Table) mergesProjections() bool {
	return t.Engine.Family == Plain || t.Settings["deduplicate_merge_projection_mode"] == "rebuild"
}

// Projected returns the part's copy of a projection as a part of a table from [Table.Projected],
// or nil unless it has all the columns of that in their types.
func (p *TablePart) Projected(ctx context.Context, copied *part.Part, table *Table) *TablePart {
	schema, err := copied.Schema(ctx)
	if err != nil || slices.ContainsFunc(table.Columns, func(c *Column) bool { return !c.isIn(schema) }) {
		return nil
	}
	return &TablePart{Part: copied, Disk: p.Disk, table: table}
}

func (c *Column) isIn(schema *part.Schema) bool {
	stored := schema.Column(c.Name)
	if stored == nil || c.Type == nil {
		return false
	}
	t, err := stored.Type()
	return err == nil && t.Equal(c.Type)
}
