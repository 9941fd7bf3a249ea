package parse

// A Definition is what every CREATE and ATTACH statement has.
type Definition struct {
	Name        TableName // a database's name is in Name.Database; metadata files have "_"
	UUID        string
	Cluster     string
	Comment     string
	Attach      bool // ATTACH, as in metadata files
	OrReplace   bool
	MustExist   bool // REPLACE without CREATE OR
	IfNotExists bool
	Temporary   bool
}

// DefinitionOf returns the Definition within a statement that has one, or nil.
func DefinitionOf(statement Statement) *Definition {
	if create, ok := statement.(interface{ definition() *Definition }); ok {
		return create.definition()
	}
	return nil
}

func (d *Definition) definition() *Definition { return d }

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct {
	Definition
	Engine   *Engine
	Settings []Setting
}

// CreateTable is CREATE TABLE.
type CreateTable struct {
	Definition
	Schema
	Storage
	AsTable    TableName // AS other: the structure of another table
	AsFunction *Call     // AS numbers(10)
	AsSelect   Query
	Empty      bool // EMPTY AS SELECT: the query's structure without its rows
	Clone      bool // CLONE AS other: its parts too
}

// CreateView is CREATE [MATERIALIZED] VIEW.
type CreateView struct {
	Definition
	Schema
	Storage      // of a materialized view's inner table
	Materialized bool
	Refresh      string    // the text after REFRESH
	To           TableName // the table that holds a materialized view's rows
	InnerUUID    string    // TO INNER UUID
	Populate     bool
	Empty        bool
	Security     string // the text of DEFINER and SQL SECURITY
	Query        Query
}

// CreateDictionary is CREATE DICTIONARY, of which only the name and UUID are parsed.
type CreateDictionary struct {
	Definition
	Body string // the source text after those
}

// A Schema is the list in parentheses after a table's name.
type Schema struct {
	Columns     []ColumnDef
	Indexes     []IndexDef
	Projections []NamedText
	Constraints []NamedText
}

// A DefaultKind is the keyword before a column's expression, or "" if there is none.
type DefaultKind string

// The kinds of column expression.
const (
	Default      DefaultKind = "DEFAULT"
	Materialized DefaultKind = "MATERIALIZED"
	Alias        DefaultKind = "ALIAS"
	Ephemeral    DefaultKind = "EPHEMERAL"
)

// A ColumnDef defines a column.
type ColumnDef struct {
	Name string
	// Type is normalised text, such as "Map(String, UInt8)", and empty if only Default gives
	// the type. The modifier NULL wraps it in Nullable; NOT NULL leaves no trace.
	Type        string
	DefaultKind DefaultKind
	Default     Expr // may be nil for Ephemeral
	Comment     string
	Codecs      []Engine // CODEC(Delta(4), ZSTD)
	Statistics  []Engine
	TTL         Expr
	Settings    []Setting
}

// An IndexDef is INDEX name expr TYPE type(args) GRANULARITY n.
type IndexDef struct {
	Name        string
	Expr        Expr
	Type        Engine // text(tokenizer = 'x') has a call of equals as its argument
	Granularity uint64 // if it is not written, ClickHouse's default for the type
}

// A NamedText is a projection or a constraint: its name, and the source text after the name.
type NamedText struct {
	Name, Text string
}

// An Engine is a name with optional arguments: a table engine, a codec or the type of an index.
type Engine struct {
	Name string
	Args []Expr // empty but not nil for Name()
}

// Storage is a table's engine and the clauses that belong to it. A clause that is absent is nil.
// In the old syntax, MergeTree(date, key, 8192), the keys are in Engine.Args only.
type Storage struct {
	Engine      *Engine
	PartitionBy Expr
	PrimaryKey  Expr // also from PRIMARY KEY inside the list of columns
	// OrderBy is one expression or a call of tuple, without directions. See KeyElements.
	OrderBy Expr
	// Descending has an entry for each of KeyElements(OrderBy), or is nil if none has DESC.
	Descending []bool
	SampleBy   Expr
	TTL        []TTLRule
	Settings   []Setting
}

// A TTLRule is one element of a table's TTL clause.
type TTLRule struct {
	Expr   Expr
	Action string // what follows the expression, such as "TO DISK 'cold'"; empty for a plain DELETE
}

// KeyElements returns the expressions of a key: a tuple's elements, else the key itself.
func KeyElements(key Expr) []Expr {
	if key == nil {
		return nil
	}
	if call, ok := key.(*Call); ok && call.Name == "tuple" {
		return call.Args
	}
	return []Expr{key}
}

// A MutationKind is the leading keywords of a mutation's command. Those without a constant
// here are spelled the same way, such as "MATERIALIZE TTL".
type MutationKind string

// The commands that change what a reader of an older part must see.
const (
	MutateUpdate       MutationKind = "UPDATE"
	MutateDelete       MutationKind = "DELETE"
	MutateRenameColumn MutationKind = "RENAME COLUMN"
	MutateDropColumn   MutationKind = "DROP COLUMN"
	MutateClearColumn  MutationKind = "CLEAR COLUMN"
	MutateModifyColumn MutationKind = "MODIFY COLUMN"
	MutateDropIndex    MutationKind = "DROP INDEX"
	MutateClearIndex   MutationKind = "CLEAR INDEX"
)

// A Mutation is one command of a mutation_N.txt file.
type Mutation struct {
	Kind        MutationKind
	Column      string       // of the commands that end in COLUMN
	NewName     string       // RENAME COLUMN
	Type        string       // MODIFY COLUMN
	Index       string       // of the commands that end in INDEX
	Assignments []Assignment // UPDATE
	Where       Expr         // UPDATE and DELETE
	Partition   Expr         // IN PARTITION value
	PartitionID string       // IN PARTITION ID 'id'
}

// An Assignment is column = expr.
type Assignment struct {
	Column string
	Expr   Expr
}
