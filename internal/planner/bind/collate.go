package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// MySQL's collations are known by their endings: _ci ignores case, and _bin and _cs do not.
// Accents always count. Any other name is one of ClickHouse's collations, which are locales.

// collationOf returns the name in x COLLATE name, or "" for any other expression.
func collationOf(e parse.Expr) string {
	if call, ok := e.(*parse.Call); ok && call.Name == "collate" && len(call.Args) == 2 {
		if name, ok := call.Args[1].(*parse.Literal); ok {
			return name.Text
		}
	}
	return ""
}

func withoutCollation(e parse.Expr) parse.Expr {
	if collationOf(e) != "" {
		return e.(*parse.Call).Args[0]
	}
	return e
}

// underMySQLCollation returns what to compare in e's place, or false if the name is not one of MySQL's.
func underMySQLCollation(e parse.Expr, name string) (parse.Expr, bool) {
	switch lower := strings.ToLower(name); {
	case strings.HasSuffix(lower, "_ci"):
		return &parse.Call{Name: "lowerUTF8", Args: []parse.Expr{&parse.Call{Name: "toString", Args: []parse.Expr{e}}}}, true
	case name == "" || lower == "binary" || strings.HasSuffix(lower, "_bin") || strings.HasSuffix(lower, "_cs"):
		return e, true
	}
	return nil, false
}

var collatable = []string{"equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals", "like", "notLike"}

// collated binds a comparison in which one side states a collation.
func (s *scope) collated(call *parse.Call) (expr.Expr, error) {
	if !slices.Contains(collatable, call.Name) || len(call.Args) < 2 {
		return nil, errs.Unsupported("COLLATE in an argument of %s", call.Name)
	}
	name := cmp.Or(collationOf(call.Args[0]), collationOf(call.Args[1]))
	plain := &parse.Call{Name: call.Name, Args: slices.Clone(call.Args)}
	for i, side := range call.Args[:2] {
		var ok bool
		if plain.Args[i], ok = underMySQLCollation(withoutCollation(side), name); !ok {
			return nil, errs.Unsupported("COLLATE %s outside ORDER BY", name)
		}
	}
	return s.expr(plain)
}

// sortValue returns what a key of ORDER BY compares.
func sortValue(item parse.OrderItem) (parse.Expr, error) {
	e, name := withoutCollation(item.Expr), cmp.Or(item.Collation, collationOf(item.Expr))
	if value, ok := underMySQLCollation(e, name); ok {
		return value, nil
	}
	if _, ok := e.(*parse.Literal); ok {
		return nil, errs.Unsupported("COLLATE after a column's position; name the column")
	}
	return &parse.Call{Name: "collationKey", Args: []parse.Expr{e, &parse.Literal{Kind: parse.String, Text: name}}}, nil
}
