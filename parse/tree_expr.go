package parse

// An Expr is one of *Literal, *Ident, *Call, *Lambda, *Subquery, *Star, *Aliased and *Placeholder.
// Operators and special forms have no nodes of their own: each is a Call.
type Expr interface{ isExpr() }

func (*Literal) isExpr()     {}
func (*Ident) isExpr()       {}
func (*Call) isExpr()        {}
func (*Lambda) isExpr()      {}
func (*Subquery) isExpr()    {}
func (*Star) isExpr()        {}
func (*Aliased) isExpr()     {}
func (*Placeholder) isExpr() {}

// A LiteralKind says how to read a Literal's text.
type LiteralKind uint8

// The kinds of literal.
const (
	Null   LiteralKind = iota // Text is "NULL"
	Bool                      // Text is "true" or "false"
	Number                    // Text as written but for underscores: 12, -1.5e3, 0xFF, 0b11, inf, -inf, nan
	String                    // Text is the value, with escapes resolved
)

// A Literal is a scalar constant. Arrays and tuples are calls of array and tuple.
type Literal struct {
	Kind LiteralKind
	Text string
}

// An Ident is a name, split at its dots and unquoted: a.`b.c` has two parts.
//
// The steps of a JSON path keep ClickHouse's own spelling: json.^a.b has the parts json, ^`a`
// and b; json.a.:Int64 ends in :`Int64`; json.@a in @`a`; and json.a[] ends in :`Array(JSON)`.
type Ident struct {
	Parts []string
}

// A Call applies a function, an aggregate or a window function. Name is as written, or for an
// operator or special form the name of ClickHouse's function:
//
//	a AND b AND c             and(a, b, c)
//	a || b || c               concat(a, b, c)
//	a BETWEEN b AND c         and(greaterOrEquals(a, b), lessOrEquals(a, c))
//	a IN (1, 2), a IN (1)     in(a, tuple(1, 2)), in(a, 1)
//	CASE WHEN a THEN b END    multiIf(a, b, NULL)
//	a::T, CAST(a AS T)        CAST(a, 'T')
//	a[i], t.1, (e).name       arrayElement(a, i), tupleElement(t, 1), tupleElement(e, 'name')
//	INTERVAL 1 DAY            toIntervalDay(1)
//	EXISTS (query)            exists(Subquery)
//	sum(a) FILTER (WHERE b)   sumIf(a, b)
//	a COLLATE name            collate(a, 'name')
//
// count(*) has one argument, a *Star. With FILTER, DISTINCT becomes a combinator too, as in
// countDistinctIf.
type Call struct {
	Name     string
	Params   []Expr // the first list of quantile(0.5)(x); nil if there is only one list
	Args     []Expr
	Distinct bool    // count(DISTINCT x)
	Operator bool    // written as an operator or with brackets: a + b, [1], (1, 2)
	Nulls    Nulls   // RESPECT NULLS or IGNORE NULLS
	Over     *Window // nil unless OVER follows
}

// Nulls is a call's treatment of NULL.
type Nulls uint8

// The treatments of NULL.
const (
	DefaultNulls Nulls = iota
	RespectNulls
	IgnoreNulls
)

// A Lambda is (x, y) -> body.
type Lambda struct {
	Params []string
	Body   Expr
}

// A Subquery is a query in parentheses.
type Subquery struct {
	Query Query
}

// A Star stands for several columns: *, t.*, COLUMNS('regexp') or COLUMNS(a, b).
type Star struct {
	Qualifier    []string // the t of t.* or t.COLUMNS(...)
	Pattern      *string  // the regular expression of COLUMNS
	Columns      []*Ident // the list of COLUMNS
	Transformers []Transformer
}

// A TransformerKind is the keyword that begins a Transformer.
type TransformerKind uint8

// The kinds of transformer.
const (
	ExceptColumns TransformerKind = iota
	ReplaceColumns
	ApplyToColumns
)

// A Transformer changes the columns of a Star. Transformers act in the written order.
type Transformer struct {
	Kind         TransformerKind
	Strict       bool       // EXCEPT STRICT, REPLACE STRICT: every name must exist
	Names        []string   // EXCEPT (a, b)
	Pattern      *string    // EXCEPT 'regexp'
	Replacements []*Aliased // REPLACE (expr AS name, ...)
	Function     Expr       // APPLY: a *Lambda, or a *Call that has Name and Params but no Args
}

// An Aliased is expr AS name. It can stand wherever an expression can.
type Aliased struct {
	Expr Expr
	Name string
}

// A PlaceholderKind is a placeholder's spelling.
type PlaceholderKind uint8

// The spellings of a placeholder.
const (
	Positional PlaceholderKind = iota // ?
	Numbered                          // $1
	Named                             // @name
	Typed                             // {name:Type}
)

// A Placeholder stands for an argument of the statement.
//
// One of type Identifier is listed in Parsed.Placeholders but is never a node: see ParseWithNames.
type Placeholder struct {
	Kind    PlaceholderKind
	Ordinal int    // Positional and Numbered: which argument, counted from 1
	Name    string // Named and Typed
	Type    string // Typed
}

// A Window is what follows OVER, or a definition in the WINDOW clause.
type Window struct {
	Base        string // the named window that this one is, or extends
	Bare        bool   // OVER w, without parentheses
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame // nil for the default frame
}

// A FrameUnit is what the offsets of a Frame count.
type FrameUnit uint8

// The units of a frame.
const (
	RangeFrame FrameUnit = iota
	RowsFrame
	GroupsFrame
)

// A Frame is the rows that a window function sees. An end that is not written is CurrentRow.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
}

// A BoundKind says where a frame begins or ends.
type BoundKind uint8

// The bounds of a frame, in the order of the rows.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A Bound is one end of a Frame.
type Bound struct {
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}
