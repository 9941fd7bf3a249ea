// Package parse turns SQL in ClickHouse's dialect into syntax trees, and trees back into text.
// It reads queries, the definitions in metadata files and the commands of mutations.
//
// A tree is never changed once it is parsed, so goroutines may share it; a node may be the
// child of several parents. Names are not resolved, and types are kept as text.
//
// This package is implementation, and may change in any release.
package parse

// Parsed is a statement and what was written around it.
type Parsed struct {
	Statement      Statement
	Outfile        *Outfile       // nil without INTO OUTFILE
	Format         string         // the name after FORMAT
	Settings       []Setting      // SETTINGS after FORMAT, or after a statement that has no such clause
	Placeholders   []*Placeholder // every occurrence, in the written order
	TableFunctions []*Call        // likewise
	Text           string         // the statement's source, without the semicolon

	names map[string]string // that it was parsed with
}

// A Statement is a Query, a Change, or a pointer to one of the structs below or of the Create structs.
type Statement interface{ isStatement() }

func (*Select) isStatement()           {}
func (*SetOperation) isStatement()     {}
func (*Explain) isStatement()          {}
func (*Show) isStatement()             {}
func (*ShowCreate) isStatement()       {}
func (*Describe) isStatement()         {}
func (*Exists) isStatement()           {}
func (*Use) isStatement()              {}
func (*Set) isStatement()              {}
func (*CheckTable) isStatement()       {}
func (*CreateIndex) isStatement()      {}
func (*DropIndex) isStatement()        {}
func (*Transaction) isStatement()      {}
func (*CreateDatabase) isStatement()   {}
func (*CreateTable) isStatement()      {}
func (*CreateView) isStatement()       {}
func (*CreateDictionary) isStatement() {}
func (*Insert) isStatement()           {}
func (*Write) isStatement()            {}

// Explain is EXPLAIN [kind] [option = value, ...] statement.
type Explain struct {
	Kind      string // "PLAN" unless written: "AST", "SYNTAX", "QUERY TREE", "PIPELINE", "ESTIMATE", "ANALYZE"
	Options   []Setting
	Statement Statement
}

// A ShowKind is what a Show lists.
type ShowKind uint8

// The things that SHOW lists.
const (
	ShowDatabases ShowKind = iota
	ShowTables
	ShowColumns
	ShowDictionaries
	ShowIndexes
)

// Show is SHOW DATABASES, TABLES, COLUMNS, DICTIONARIES or INDEXES.
type Show struct {
	Kind ShowKind
	Full bool
	From TableName // ShowTables and ShowDictionaries set only Database
	// Like is a call of like, notLike, ilike or notILike whose first argument is the name "name".
	Like  Expr
	Where Expr
	Limit Expr
}

// An ObjectKind is the keyword that says what a name is of.
type ObjectKind string

// The kinds of object. A database's name is in TableName.Database.
const (
	TableObject      ObjectKind = "TABLE"
	ViewObject       ObjectKind = "VIEW"
	DictionaryObject ObjectKind = "DICTIONARY"
	DatabaseObject   ObjectKind = "DATABASE"
	FunctionObject   ObjectKind = "FUNCTION"
)

// ShowCreate is SHOW CREATE [kind] name.
type ShowCreate struct {
	Kind ObjectKind
	Name TableName
}

// Describe is DESCRIBE of a table, a query or a table function.
type Describe struct {
	Table *Table
}

// Exists is EXISTS [kind] name.
type Exists struct {
	Kind ObjectKind
	Name TableName
}

// Use is USE database.
type Use struct {
	Database string
}

// Set is SET name = value, ...
type Set struct {
	Settings []Setting
}

// CheckTable is CHECK TABLE name [PARTITION value | PARTITION ID 'id' | PART 'name'].
type CheckTable struct {
	Name        TableName
	Partition   Expr
	PartitionID string
	Part        string
}

// CreateIndex is CREATE TEMPORARY INDEX [IF NOT EXISTS] name ON table (column).
type CreateIndex struct {
	Name        string
	Table       TableName
	Column      string
	IfNotExists bool
}

// DropIndex is DROP TEMPORARY INDEX [IF EXISTS] name [ON table].
type DropIndex struct {
	Name     string
	Table    TableName
	IfExists bool
}

// Transaction is a statement that controls a transaction.
type Transaction struct {
	Verb      string // "BEGIN" (also START TRANSACTION), "COMMIT", "ROLLBACK", "SAVEPOINT" or "RELEASE"
	Savepoint string
}

// Insert is INSERT INTO table [(columns)] with Rows, a Query, Data or none of them.
// Other forms, such as INSERT INTO FUNCTION, are a Write.
type Insert struct {
	Table    TableName
	Columns  []string
	Settings []Setting
	Rows     [][]Expr // an element is nil where DEFAULT is written
	Query    Query
	Format   string // of Data
	Data     string // all that follows the name of the format and the end of its line
}

// AwaitsRows reports whether the rows are to come in a batch.
func (i *Insert) AwaitsRows() bool { return i.Rows == nil && i.Query == nil && i.Data == "" }

// Write is a statement that would change something. On its own, it is one that is not parsed further.
type Write struct {
	Verb string // in upper case: "ALTER", "DROP", ...
}
