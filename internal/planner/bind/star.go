package bind

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// A starred is a column of a star, with the name by which EXCEPT and REPLACE know it.
type starred struct {
	named
	column string
}

func (s *scope) star(syntax *parse.Star) ([]named, error) {
	columns, err := s.starColumns(syntax)
	if err == nil && syntax.Pattern != nil {
		columns, err = keepMatching(columns, *syntax.Pattern, true)
	}
	for _, transformer := range syntax.Transformers {
		if err == nil {
			columns, err = s.transform(columns, transformer)
		}
	}
	if err != nil {
		return nil, err
	}
	return each(columns, func(column starred) (named, error) { return column.named, nil })
}

func (s *scope) starColumns(syntax *parse.Star) ([]starred, error) {
	if syntax.Columns != nil {
		return each(syntax.Columns, func(ident *parse.Ident) (starred, error) {
			found, err := s.ident(ident.Parts)
			return starred{found, ident.Parts[len(ident.Parts)-1]}, err
		})
	}
	var only *table
	if qualifier := syntax.Qualifier; qualifier != nil {
		for _, t := range s.block.from.tables() {
			if t.matches(qualifier) && (only == nil || t.qualifier() == qualifier[0]) {
				only = t
			}
		}
		if only == nil {
			return s.tupleColumns(qualifier)
		}
	}
	fields, err := s.block.from.star(only)
	if err != nil {
		return nil, err
	}
	return each(fields, func(f field) (starred, error) { return starred{named{f.Expr, s.resultName(f)}, f.name}, nil })
}

// tupleColumns binds t.* where t is no table but a tuple.
func (s *scope) tupleColumns(qualifier []string) ([]starred, error) {
	prefix := strings.Join(qualifier, ".")
	fields, err := s.untuple(&parse.Ident{Parts: qualifier}, prefix)
	if err != nil {
		return nil, fmt.Errorf("%s.* names neither a table nor a tuple: %w", prefix, err)
	}
	return each(fields, func(f named) (starred, error) { return starred{f, f.name[len(prefix)+1:]}, nil })
}

func keepMatching(columns []starred, pattern string, matching bool) ([]starred, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(columns, func(c starred) bool { return compiled.MatchString(c.column) != matching }), nil
}

func (s *scope) transform(columns []starred, t parse.Transformer) ([]starred, error) {
	names := slices.Clone(t.Names)
	for _, replacement := range t.Replacements {
		names = append(names, replacement.Name)
	}
	for _, name := range names {
		if t.Strict && !slices.ContainsFunc(columns, func(c starred) bool { return c.column == name }) {
			return nil, fmt.Errorf("unknown column %q in a STRICT list", name)
		}
	}
	switch {
	case t.Pattern != nil:
		return keepMatching(columns, *t.Pattern, false)
	case t.Kind == parse.ExceptColumns:
		return slices.DeleteFunc(columns, func(c starred) bool { return slices.Contains(names, c.column) }), nil
	case t.Kind == parse.ApplyToColumns:
		return each(columns, func(c starred) (starred, error) { return s.applyTo(c, t.Function) })
	}
	return each(columns, func(c starred) (_ starred, err error) {
		if i := slices.Index(names, c.column); i >= 0 {
			c.name = c.column
			c.Expr, err = s.replacement(t.Replacements[i])
		}
		return c, err
	})
}

// replacement binds REPLACE (e AS name). The other clauses then mean e by that name, as with an alias.
func (s *scope) replacement(syntax *parse.Aliased) (expr.Expr, error) {
	if s.aliases[syntax.Name] != nil {
		return s.expr(syntax.Expr)
	}
	value, err := s.expr(syntax.Expr)
	s.block.replaced = append(s.block.replaced, named{value, syntax.Name})
	return value, err
}

func (s *scope) applyTo(column starred, function parse.Expr) (_ starred, err error) {
	lambda, ok := function.(*parse.Lambda)
	if !ok {
		call := *function.(*parse.Call)
		call.Args = []parse.Expr{&parse.Ident{Parts: []string{"column"}}}
		lambda = &parse.Lambda{Params: []string{"column"}, Body: &call}
	}
	column.Expr, err = s.lambdaBody(lambda, []expr.Expr{column.Expr})
	column.name = parse.ColumnNameWith(lambda.Body, func(e parse.Expr) (string, bool) {
		ident, ok := e.(*parse.Ident)
		return column.name, ok && slices.Equal(ident.Parts, lambda.Params)
	})
	return column, err
}
