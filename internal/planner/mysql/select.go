package mysql

import (
	"errors"
	"strings"

	"github.com/xwb1989/sqlparser"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/parse"
)

const maxDepth = 1000

var errNotLowered = errors.New("left to our own parser")

// A lowering turns sqlparser's tree into ours. It keeps its first error, and then makes nonsense.
type lowering struct {
	spellings    map[string]string
	placeholders []*parse.Placeholder
	depth        int
	err          error
}

func (l *lowering) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// descend reports whether to go on. The caller ascends either way.
func (l *lowering) descend() bool {
	if l.depth++; l.depth > maxDepth {
		l.fail(errs.Limit("the statement nests deeper than %d", maxDepth))
	}
	return l.err == nil
}

func (l *lowering) ascend() { l.depth-- }

// name restores the case of a name that sqlparser took for a keyword.
func (l *lowering) name(parsed string) string {
	written, ok := l.spellings[parsed]
	switch {
	case !ok || written == parsed:
		return parsed
	case written == "":
		l.fail(errNotLowered)
	}
	return written
}

func (l *lowering) query(statement sqlparser.SelectStatement) parse.Query {
	defer l.ascend()
	if !l.descend() {
		return &parse.Select{}
	}
	switch statement := statement.(type) {
	case *sqlparser.ParenSelect:
		return l.query(statement.Select)
	case *sqlparser.Union: // normalize has moved its ORDER BY and LIMIT out
		union := &parse.SetOperation{Quantifier: parse.Distinct, Queries: []parse.Query{l.query(statement.Left), l.query(statement.Right)}}
		if statement.Type == sqlparser.UnionAllStr {
			union.Quantifier = parse.All
		}
		return union
	}
	return l.selectQuery(statement.(*sqlparser.Select))
}

func (l *lowering) selectQuery(s *sqlparser.Select) *parse.Select {
	query := &parse.Select{Distinct: s.Distinct != "", Columns: l.selectList(s.SelectExprs), From: l.from(s.From)}
	if s.Where != nil {
		query.Where = l.expr(s.Where.Expr)
	}
	if s.GroupBy != nil {
		query.GroupBy = &parse.GroupBy{Keys: l.list(s.GroupBy...)}
	}
	if s.Having != nil {
		query.Having = l.expr(s.Having.Expr)
	}
	for _, order := range s.OrderBy {
		item := parse.OrderItem{Expr: l.expr(order.Expr), Descending: order.Direction == sqlparser.DescScr}
		query.OrderBy = append(query.OrderBy, item)
	}
	if s.Limit != nil {
		query.Offset, query.Limit = l.expr(s.Limit.Offset), l.expr(s.Limit.Rowcount)
	}
	return query
}

func (l *lowering) selectList(list sqlparser.SelectExprs) (columns []parse.Expr) {
	for _, item := range list {
		switch item := item.(type) {
		case *sqlparser.StarExpr:
			columns = append(columns, &parse.Star{Qualifier: l.qualifier(item.TableName)})
		case *sqlparser.AliasedExpr:
			column := l.expr(item.Expr)
			if !item.As.IsEmpty() {
				column = &parse.Aliased{Expr: column, Name: l.name(item.As.String())}
			}
			columns = append(columns, column)
		default:
			l.fail(errNotLowered)
		}
	}
	return columns
}

func (l *lowering) qualifier(name sqlparser.TableName) (parts []string) {
	for _, part := range []sqlparser.TableIdent{name.Qualifier, name.Name} {
		if !part.IsEmpty() {
			parts = append(parts, l.name(part.String()))
		}
	}
	return parts
}

func (l *lowering) from(list sqlparser.TableExprs) (source parse.Source) {
	for i, item := range list {
		if i == 0 {
			source = l.source(item)
		} else {
			source = &parse.Join{Left: source, Right: l.table(item), Kind: parse.CommaJoin}
		}
	}
	return source
}

var joinKinds = map[string]parse.JoinKind{
	sqlparser.JoinStr: parse.InnerJoin, sqlparser.StraightJoinStr: parse.InnerJoin, sqlparser.NaturalJoinStr: parse.InnerJoin,
	sqlparser.LeftJoinStr: parse.LeftJoin, sqlparser.NaturalLeftJoinStr: parse.LeftJoin,
	sqlparser.RightJoinStr: parse.RightJoin, sqlparser.NaturalRightJoinStr: parse.RightJoin,
}

func (l *lowering) source(item sqlparser.TableExpr) parse.Source {
	defer l.ascend()
	if !l.descend() {
		return nil
	}
	switch item := item.(type) {
	case *sqlparser.ParenTableExpr:
		return l.from(item.Exprs)
	case *sqlparser.JoinTableExpr:
		join := &parse.Join{Left: l.source(item.LeftExpr), Right: l.table(item.RightExpr), Kind: joinKinds[item.Join]}
		join.On, join.Natural = l.expr(item.Condition.On), strings.HasPrefix(item.Join, "natural")
		for _, column := range item.Condition.Using {
			join.Using = append(join.Using, &parse.Ident{Parts: []string{l.name(column.String())}})
		}
		return join
	}
	table := l.table(item)
	if table.Name.Database == "" && strings.EqualFold(table.Name.Table, "dual") { // which sqlparser also puts for no FROM
		return nil
	}
	return table
}

// table lowers what our joins can have on their right.
func (l *lowering) table(item sqlparser.TableExpr) *parse.Table {
	aliased, ok := item.(*sqlparser.AliasedTableExpr)
	if !ok {
		l.fail(errNotLowered)
		return &parse.Table{}
	}
	table := &parse.Table{Alias: l.name(aliased.As.String())}
	switch source := aliased.Expr.(type) {
	case *sqlparser.Subquery:
		table.Query = l.query(source.Select)
	case sqlparser.TableName:
		table.Name = parse.TableName{Database: l.name(source.Qualifier.String()), Table: l.name(source.Name.String())}
	}
	return table
}
