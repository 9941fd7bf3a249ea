package parse

// A Change is a statement that embeds a Write, or is one.
type Change interface {
	Statement
	// Keyword returns the first word, in upper case.
	Keyword() string
}

// Keyword returns the verb.
func (w *Write) Keyword() string { return w.Verb }

// Drop is DROP, DETACH or TRUNCATE, as its Verb says.
type Drop struct {
	Write
	Kind              ObjectKind
	Names             []TableName // a function's name is in Table
	IfExists, IfEmpty bool
	AllTables         bool // TRUNCATE ALL TABLES FROM database
	Cluster           string
}

// Rename is RENAME or EXCHANGE, as its Verb says.
type Rename struct {
	Write
	Kind     ObjectKind
	Pairs    [][2]TableName
	IfExists bool
	Cluster  string
}

// CreateFunction is CREATE FUNCTION. The name is in Name.Table.
type CreateFunction struct {
	Write
	Definition
	Body *Lambda
}

// Optimize is OPTIMIZE TABLE.
type Optimize struct {
	Write
	Table          TableName
	Cluster        string
	Partition      *Partition
	Final, Cleanup bool
	Deduplicate    bool
	By             []Expr // the columns after DEDUPLICATE BY
}

// Alter is ALTER TABLE or ALTER DATABASE. DELETE FROM, UPDATE, CREATE INDEX and DROP INDEX are
// an Alter of one command, with their own Verb.
type Alter struct {
	Write
	Table    TableName // without a Table for ALTER DATABASE
	Cluster  string
	Commands []Command
}

// A PartitionKind says what the value of a Partition is.
type PartitionKind uint8

// The ways to name some parts.
const (
	PartitionValue PartitionKind = iota // PARTITION value
	PartitionID                         // PARTITION ID 'id'
	PartName                            // PART 'name'
	AllPartitions                       // PARTITION ALL, which has no value
)

// A Partition names some parts of a table.
type Partition struct {
	Kind  PartitionKind
	Value Expr
}

// A Command is one element of an Alter. Its Verb and Object are its first keywords in upper case,
// such as ADD and COLUMN, or MODIFY and ORDER BY. UPDATE and DELETE have no Object, and that of a
// command on a PART is PARTITION.
type Command struct {
	Verb, Object string
	Optional     bool   // IF EXISTS or IF NOT EXISTS
	Name         string // of the column, index, projection or constraint
	NewName      string
	First        bool
	After        string

	Column ColumnDef
	Remove string // MODIFY COLUMN name REMOVE property
	Index  IndexDef
	// Text is the definition of a projection or constraint, a comment, or what follows MODIFY REFRESH.
	Text       string
	Names      []string // the columns of STATISTICS, or the settings to RESET
	Storage    Storage  // the clause that MODIFY states, or a column's Settings
	Statistics []Engine
	Query      Query

	Assignments []Assignment
	Where       Expr
	Partition   *Partition
	Other       TableName // FROM other, or TO TABLE other
}

// Kind returns the command's first keywords.
func (c *Command) Kind() MutationKind {
	if c.Object == "" {
		return MutationKind(c.Verb)
	}
	return MutationKind(c.Verb + " " + c.Object)
}

// A TTLAction is the Action of a TTLRule. Without Moves, Codecs and GroupBy it deletes.
type TTLAction struct {
	Moves   bool // TO DISK or TO VOLUME
	Codecs  []Engine
	GroupBy []Expr
	Set     []Assignment
	Where   Expr
}
