package parse

// A Query is a *Select or a *SetOperation.
type Query interface {
	Statement
	isQuery()
}

func (*Select) isQuery()       {}
func (*SetOperation) isQuery() {}

// A Select is one SELECT. A clause that is absent is nil.
type Select struct {
	With       []With
	Recursive  bool // WITH RECURSIVE
	Distinct   bool // DISTINCT ON (a) is LIMIT 1 BY a instead
	Columns    []Expr
	From       Source
	Prewhere   Expr
	Where      Expr
	GroupBy    *GroupBy
	WithTotals bool
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
	OrderBy    []OrderItem // ORDER BY ALL is one item whose Expr is nil
	// Interpolate is the INTERPOLATE clause. It is empty but not nil if the clause has no list.
	Interpolate []Interpolation
	LimitBy     *LimitBy
	Limit       Expr // also from TOP and FETCH
	Offset      Expr
	WithTies    bool
	Settings    []Setting
	Lock        string // "UPDATE" or "SHARE", after FOR
}

// A With is one element of a WITH clause. Exactly one of Expr and Query is set.
type With struct {
	Name    string
	Expr    Expr     // WITH expr AS name
	Query   Query    // WITH name AS (query)
	Columns []string // WITH name (a, b) AS (query)
}

// A GroupKind says which groupings a GROUP BY makes of its keys.
type GroupKind uint8

// The kinds of GROUP BY.
const (
	GroupPlain  GroupKind = iota
	GroupRollup           // ROLLUP(a, b) or WITH ROLLUP
	GroupCube             // CUBE(a, b) or WITH CUBE
	GroupSets             // GROUPING SETS
)

// A GroupBy is a GROUP BY clause.
type GroupBy struct {
	Kind GroupKind
	All  bool     // GROUP BY ALL, which has no Keys
	Keys []Expr   // all kinds but GroupSets
	Sets [][]Expr // GroupSets
}

// A NamedWindow is one definition in a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// An OrderItem is one key of an ORDER BY.
type OrderItem struct {
	Expr       Expr
	Descending bool
	NullsFirst bool // NULLs come last unless this is set, whatever the direction
	Collation  string
	Fill       *Fill
}

// A Fill is WITH FILL. Each of its parts may be nil.
type Fill struct {
	From, To, Step, Staleness Expr
}

// An Interpolation is one element of INTERPOLATE. Expr is nil if the column stands alone.
type Interpolation struct {
	Column string
	Expr   Expr
}

// A LimitBy is LIMIT n [OFFSET m] BY keys.
type LimitBy struct {
	Limit, Offset Expr
	All           bool // BY ALL, which has no Keys
	Keys          []Expr
}

// A Setting is name = value. Value is nil for name = DEFAULT, and true for a bare name.
type Setting struct {
	Name  string
	Value Expr
}

// A SetOperator combines the rows of two queries.
type SetOperator uint8

// The set operators. Intersect binds tighter than the others.
const (
	Union SetOperator = iota
	Intersect
	Except
)

// A Quantifier is the ALL or DISTINCT after a set operator.
type Quantifier uint8

// The quantifiers. Without one, a setting such as union_default_mode decides.
const (
	Unquantified Quantifier = iota
	All
	Distinct
)

// A SetOperation is two or more queries, combined from left to right by one operator.
// ORDER BY and LIMIT belong to single queries. As in ClickHouse, the WITH clause of the first
// is meant to be seen by the rest, and the SETTINGS of the last to hold for the whole.
type SetOperation struct {
	Operator   SetOperator
	Quantifier Quantifier
	Queries    []Query
}

// A Source is a *Table, a *Join or an *ArrayJoin. Joins nest to the left.
type Source interface{ isSource() }

func (*Table) isSource()     {}
func (*Join) isSource()      {}
func (*ArrayJoin) isSource() {}

// A TableName names a table. Database is empty if it is not written.
type TableName struct {
	Database, Table string
}

// A Table is one thing that rows come from. Exactly one of Name, Query and Function is set.
type Table struct {
	Name     TableName
	Query    Query
	Function *Call // view(SELECT ...) has a *Subquery as its argument
	Alias    string
	Columns  []string // AS alias (a, b)
	Final    bool
	Sample   *Sample
}

// A Sample is SAMPLE size [OFFSET offset]. Each is a number or divide(number, number).
type Sample struct {
	Size, Offset Expr
}

// A JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join. SEMI and ANTI joins that name no side are LeftJoin.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	CrossJoin
	CommaJoin
	PasteJoin
)

// A Strictness says how many matches of a row a join takes.
type Strictness uint8

// The strictnesses. Without one, join_default_strictness decides.
const (
	DefaultStrictness Strictness = iota
	AllMatches
	AnyMatch
	AsofMatch
	SemiMatch
	AntiMatch
)

// A Join joins a table to all that precedes it.
type Join struct {
	Left       Source
	Right      *Table
	Kind       JoinKind
	Strictness Strictness
	Global     bool
	Natural    bool // the keys are the columns that both sides have
	On         Expr
	Using      []Expr // each an *Ident or an *Aliased
}

// An ArrayJoin unfolds arrays of all that precedes it.
type ArrayJoin struct {
	Source Source
	Left   bool // LEFT ARRAY JOIN keeps the rows whose arrays are empty
	Arrays []Expr
}
