// Package bind turns a query's syntax tree into a plan: it resolves names with
// ClickHouse's scoping, gives every expression its type, and orders the operators.
//
// A SELECT is bound in two passes. The first resolves every clause, which tells each
// table which columns it must give. The second builds the operators, from FROM upwards.
// A subquery that stands for a value or a set becomes a slot, which the engine fills.
// Binding runs one only where a type or a count depends on its value.
package bind

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

const (
	maxDepth = 1000
	// maxSelects stops named subqueries that each use the one before several times.
	maxSelects = 50_000
	// maxLambdas stops named lambdas that do the same.
	maxLambdas = 20_000
)

// A Binder binds the queries of one statement.
type Binder struct {
	Context context.Context
	Env     *function.Env
	Catalog *catalog.Catalog
	// Run optimizes and runs a subquery whose value the binding itself depends on.
	Run func(node plan.Node) ([]vector.Batch, error)
	// Parts, unless nil, stands for the active parts of its table.
	Parts *catalog.Snapshot
	// Statistics sizes a SAMPLE of a number of rows.
	Statistics plan.Statistics
	// Argument gives the value of a placeholder.
	Argument func(*parse.Placeholder) (Argument, error)
	// Generated finds a table that is not on disk, such as system.parts. It returns nil for other names.
	Generated func(parse.TableName) (*Generated, error)
	// Given, unless nil, returns rows that stand for a table, or nil. A view's query sees the stored table.
	Given func(parse.TableName) *Generated
	// Files is zero except in the command.
	Files Files

	outermost               *parse.Select // the one that names the result's columns
	depth, selects, lambdas int
	cutTimes                int        // how many arguments have lost the fraction of a second
	precise                 bool       // arguments are to keep it
	declared                *plan.With // collects the subqueries of the query in hand
	subqueries              map[*expr.Slot]*subquery
	params                  map[*expr.Column]bool // of the correlated subqueries
	given                   []parse.Expr          // the arguments so far, in the order of their use
	snapshots               map[*catalog.Table]*catalog.Snapshot
	reads                   Reads
	cluster                 clusterUse
	aliasColumns            map[expr.Expr]bool // the definitions that stand for ALIAS columns
	secrets                 expr.Map[int]      // the numbers of the constants that column names hide
	lastSecret              int
}

// A Query is a bound query.
type Query struct {
	Node  plan.Node
	Names []string // of Node's columns
	// Totals gives the one row of WITH TOTALS, in the same types; or is nil.
	Totals plan.Node
	// Env has the query's own SETTINGS.
	Env *function.Env
}

// Query binds a query.
func (b *Binder) Query(query parse.Query) (*Query, error) {
	if b.depth == 0 {
		b.outermost = firstSelect(query)
	}
	return b.declaring(func() (*Query, error) { return b.root().query(query) })
}

// Result returns a query that gives the vectors.
func (b *Binder) Result(names []string, columnTypes []*types.Type, columns ...vector.Vector) *Query {
	node := &plan.Values{Batches: []vector.Batch{{Columns: columns, Rows: columns[0].Len()}}}
	for i, name := range names {
		node.Output = append(node.Output, expr.NewColumn(name, columnTypes[i]))
	}
	return &Query{Node: node, Names: names, Env: b.Env}
}

// Constant binds and evaluates an expression that uses no table.
func (b *Binder) Constant(e parse.Expr) (*expr.Const, error) { return b.root().constant(e) }

func (b *Binder) root() *scope { return &scope{binder: b, env: b.Env, block: &block{from: noTable{}}} }

// descend counts one level of nesting, which aliases and views can reach without any in the text.
// The caller ascends even after an error.
func (b *Binder) descend() error {
	if b.depth++; b.depth > maxDepth {
		return errs.Limit("expressions, aliases and views nest deeper than %d", maxDepth)
	}
	if b.Context.Err() != nil {
		return errs.OfContext(b.Context)
	}
	return nil
}

func (b *Binder) ascend() { b.depth-- }

func (s *scope) query(query parse.Query) (*Query, error) {
	b := s.binder
	defer b.ascend()
	if err := b.descend(); err != nil {
		return nil, err
	}
	if b.selects++; b.selects > maxSelects {
		return nil, errs.Limit("a query has more than %d SELECTs once its named subqueries and views are expanded", maxSelects)
	}
	if set, ok := query.(*parse.SetOperation); ok {
		return s.setOperation(set)
	}
	return s.selectQuery(query.(*parse.Select))
}

// A named is an expression with the name that it has as a result column.
type named struct {
	expr.Expr
	name string
}

func exprsOf(list []named) []expr.Expr {
	exprs := make([]expr.Expr, len(list))
	for i, item := range list {
		exprs[i] = item.Expr
	}
	return exprs
}

func namesOf(list []named) []string {
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = item.name
	}
	return names
}

// each maps a list, and stops at the first error.
func each[T, R any](list []T, convert func(T) (R, error)) ([]R, error) {
	results := make([]R, len(list))
	for i, item := range list {
		var err error
		if results[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}
