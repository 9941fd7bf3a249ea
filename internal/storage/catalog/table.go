package catalog

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/parse"
)

// A Kind says how a table is read.
type Kind uint8

// The kinds of table. A materialized view is of its target's kind if it has the same columns, and
// otherwise a View that selects from its target.
const (
	Other       Kind = iota // can be listed but not read
	MergeTree               // through Snapshot
	View                    // through Query
	Null                    // has no rows
	Distributed             // through Link, on each shard of its cluster
	Buffer                  // through Link
	Merge                   // through Link, whose names are patterns
	Log                     // through Files; TinyLog and StripeLog too
	Set                     // through Files, which may repeat rows
	Join                    // through Files, as Join says
	Dictionary              // through the source that Dictionary names
)

// A Table is one version of a table's definition. It never changes, and nor may its users change it.
type Table struct {
	Database, Name string
	UUID           string
	Comment        string
	Kind           Kind
	// EngineName is as system.tables has it: "ReplicatedMergeTree", "MaterializedView", "Dictionary".
	EngineName string
	// Definition is nil if there is none, and the columns come from the parts. It may hold secrets.
	Definition parse.Statement
	Columns    []*Column

	// Query is a View's SELECT. Its columns are to be converted to the types of Columns.
	Query parse.Query
	// FinalQuery replaces Query under FINAL. It is nil for an ordinary view.
	FinalQuery parse.Query
	Target     parse.TableName // where a materialized view's rows are

	Link       Link
	Join       JoinRule
	Dictionary *parse.Dictionary // may hold secrets

	Engine       Engine
	PartitionKey Key
	SortingKey   Key
	PrimaryKey   Key // a prefix of SortingKey
	SampleBy     parse.Expr
	Indexes      []*Index
	Projections  []*Projection     // those that can be read
	Settings     map[string]string // those that the definition states, over the server's recorded defaults
	Granularity  int               // index_granularity; 0 if there is no metadata

	byName     map[string]*Column
	storage    *storage
	files      *files
	unreadable error
	copies     []hostTable // if several hosts have the table; the other fields are the first one's
}

// A Column is a column of a table. The members of a Nested are columns of their own, such as "n.a",
// unless the table was made with flatten_nested = 0.
type Column struct {
	parse.ColumnDef
	// Type is nil if Err says why this one column cannot be read. ColumnDef.Type is its text.
	Type *types.Type
	Err  error
}

// InStar reports whether SELECT * includes the column.
func (c *Column) InStar() bool { return c.DefaultKind == "" || c.DefaultKind == parse.Default }

// IsStored reports whether parts hold the column.
func (c *Column) IsStored() bool {
	return c.DefaultKind != parse.Alias && c.DefaultKind != parse.Ephemeral
}

// A Key is a list of expressions over a table's columns. It is empty for tuple() and for no key.
type Key struct {
	Exprs      []parse.Expr
	Descending []bool   // for each of Exprs
	Columns    []string // the stored columns that Exprs use, in order of first use
}

// An Index is a skip index.
type Index struct {
	parse.IndexDef
	Key      Key
	Implicit bool // made by a setting such as add_minmax_index_for_numeric_columns
}

// String returns the table's name with its database.
func (t *Table) String() string { return t.Database + "." + t.Name }

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column { return t.byName[name] }

// ColumnNames returns the names of all columns, in order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Readable returns nil, or why no query can read the table.
func (t *Table) Readable() error { return t.unreadable }

// SwitchedOn returns the value of a Boolean setting, or usual if the table has none.
func (t *Table) SwitchedOn(setting string, usual bool) bool {
	value, stated := t.Settings[setting]
	if !stated {
		return usual
	}
	return value != "0" && !strings.EqualFold(value, "false")
}

// HasNested reports whether arrays such as n.a and n.b are the members of a Nested n, which have
// the same lengths and are dropped with it.
func (t *Table) HasNested() bool { return t.SwitchedOn("share_nested_offsets", true) }

// CombinesTupleElements reports whether a merge sums, aggregates or coalesces within some Tuple column.
func (t *Table) CombinesTupleElements() bool {
	return t.SwitchedOn("allow_tuple_element_aggregation", false) &&
		slices.ContainsFunc(t.Columns, func(c *Column) bool { return strings.Contains(c.ColumnDef.Type, "Tuple(") })
}

func (t *Table) sameColumns(other *Table) bool {
	return slices.EqualFunc(t.Columns, other.Columns, func(a, b *Column) bool {
		return a.Name == b.Name && a.ColumnDef.Type == b.ColumnDef.Type && a.InStar() == b.InStar()
	})
}

// over returns a materialized view that reads from target.
func (t *Table) over(target *Table) *Table {
	if t.unreadable = target.unreadable; t.unreadable != nil {
		return t
	}
	if len(t.Columns) == 0 || t.sameColumns(target) {
		alias := *target
		alias.Database, alias.Name, alias.UUID, alias.Comment = t.Database, t.Name, t.UUID, t.Comment
		alias.EngineName, alias.Definition, alias.Target = t.EngineName, t.Definition, t.Target
		return &alias
	}
	var columns []parse.Expr
	for _, column := range t.Columns {
		columns = append(columns, identifier(column.Name))
	}
	t.Kind = View
	t.Query = &parse.Select{Columns: columns, From: &parse.Table{Name: t.Target}}
	t.FinalQuery = &parse.Select{Columns: columns, From: &parse.Table{Name: t.Target, Final: true}}
	return t
}

func identifier(name string) *parse.Ident { return &parse.Ident{Parts: []string{name}} }
