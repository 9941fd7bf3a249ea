package bind

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// A scope holds the names that one SELECT or one lambda introduces.
type scope struct {
	binder *Binder
	env    *function.Env
	parent *scope
	block  *block // the SELECT that this scope is, or lies in

	params  map[string]expr.Expr // a lambda's
	aliases map[string]*alias
	with    []parse.With // subqueries see these too
	tables  map[string]*namedQuery
	// correlates is set if the scope's subqueries may use the columns of its FROM.
	correlates bool
	// correlation is set on the scope that lies between an expression and a subquery in it.
	correlation *correlation
}

// An alias is visible in its whole SELECT, before and after the place that defines it,
// and hides a column of the same name everywhere but inside its own definition.
type alias struct {
	syntax parse.Expr
	bound  expr.Expr
}

// declare records the aliases in the given expressions. Those inside a lambda are its own.
func (s *scope) declare(list ...parse.Expr) {
	for _, e := range list {
		parse.Walk(e, func(e parse.Expr) bool {
			switch e := e.(type) {
			case *parse.Aliased:
				s.declareAlias(e.Name, e.Expr)
			case *parse.Lambda, *parse.Star:
				return false
			}
			return true
		})
	}
}

func (s *scope) declareAlias(name string, syntax parse.Expr) {
	if s.aliases == nil {
		s.aliases = make(map[string]*alias)
	}
	if s.aliases[name] == nil {
		s.aliases[name] = &alias{syntax: syntax}
	}
}

// findAlias returns an alias and the scope to bind it in. That of an outer WITH is adopted,
// since its names mean this SELECT's columns.
func (s *scope) findAlias(name string) (*alias, *scope) {
	own := s
	for at := s; at != nil; at = at.parent {
		if at.block == s.block {
			if own = at; at.aliases[name] != nil {
				return at.aliases[name], at
			}
			continue
		}
		for _, with := range at.with {
			if with.Name == name && with.Expr != nil && !slices.Contains(at.block.expanding, at.aliases[name]) {
				own.declareAlias(name, with.Expr)
				own.declare(with.Expr)
				return own.aliases[name], own
			}
		}
	}
	return nil, nil
}

// expand binds an alias, or returns nil from inside its own definition.
func (s *scope) expand(a *alias) (expr.Expr, error) {
	b := s.block
	if i := slices.Index(b.expanding, a); i >= 0 {
		if i < len(b.expanding)-1 {
			b.cycles++
		}
		return nil, nil
	}
	if a.bound != nil {
		return a.bound, nil
	}
	cycles := b.cycles
	b.expanding = append(b.expanding, a)
	bound, err := s.expr(a.syntax)
	b.expanding = b.expanding[:len(b.expanding)-1]
	if b.cycles == cycles { // aliases that use each other mean different things from each end
		a.bound = bound
	}
	return bound, err
}

// aliased binds the definition of an alias where it stands.
func (s *scope) aliased(e *parse.Aliased) (expr.Expr, error) {
	a, owner := s.findAlias(e.Name)
	if a == nil || slices.Contains(s.block.expanding, a) {
		return s.expr(e.Expr)
	}
	first, err := owner.expand(a)
	if err != nil || a.syntax == e.Expr || parse.Format(a.syntax) == parse.Format(e.Expr) {
		return first, err
	}
	s.block.expanding = append(s.block.expanding, a)
	second, err := s.expr(e.Expr)
	s.block.expanding = s.block.expanding[:len(s.block.expanding)-1]
	if err == nil && !expr.Equal(first, second) {
		return nil, fmt.Errorf("the alias %s stands for both %s and %s", e.Name, parse.Format(a.syntax), parse.Format(e.Expr))
	}
	return second, err
}

// ident resolves a name.
func (s *scope) ident(parts []string) (named, error) {
	written := strings.Join(parts, ".")
	lookups := []func([]string) (named, error){s.lookUpParam, s.lookUpAlias, s.lookUpColumn, s.lookUpOuter}
	if s.env.Settings.PreferColumnName {
		lookups[1], lookups[2] = lookups[2], lookups[1]
	}
	for _, lookUp := range lookups {
		if found, err := lookUp(parts); err != nil || found.Expr != nil {
			if found.name == "" {
				found.name = written
			}
			return found, err
		}
	}
	known := slices.AppendSeq(s.block.from.names(), maps.Keys(s.aliases))
	known = slices.DeleteFunc(known, func(name string) bool { return name == written })
	return named{}, fmt.Errorf("unknown column %q%s", written, errs.Hint(parts[len(parts)-1], known))
}

func (s *scope) lookUpParam(parts []string) (named, error) {
	for at := s; at != nil && at.block == s.block; at = at.parent {
		if param := at.params[parts[0]]; param != nil {
			found, err := member(s.env, param, parts[1:])
			return named{Expr: found}, err
		}
	}
	return named{}, nil
}

func (s *scope) lookUpAlias(parts []string) (named, error) {
	for name, rest := range splits(parts) {
		a, owner := s.findAlias(name)
		if a == nil {
			continue
		}
		bound, err := owner.expand(a)
		if err == nil && bound != nil {
			bound, err = member(s.env, bound, rest)
		}
		if err != nil && len(rest) == 0 || bound != nil { // t.x may yet be a column of the table t
			return named{Expr: bound}, err
		}
	}
	return named{}, nil
}

func (s *scope) lookUpColumn(parts []string) (named, error) {
	found, err := s.block.from.resolve(parts)
	if err != nil || found.Expr == nil {
		return named{}, err
	}
	if found.qualifier != "" {
		return named{found.Expr, s.resultName(found)}, nil
	}
	return named{Expr: found.Expr}, nil
}

// splits yields each way to read a dotted name as one name and a path into it, longest name first.
func splits(parts []string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		whole := strings.Join(parts, ".") // `t.x` in quotes is t.x too
		for end := len(whole); end > 0 && yield(whole[:end], strings.FieldsFunc(whole[end:], isDot)); {
			end = strings.LastIndexByte(whole[:end], '.')
		}
	}
}

func isDot(r rune) bool { return r == '.' }

// member returns the subcolumn of a value, or nil if its type has no such thing.
func member(env *function.Env, value expr.Expr, path []string) (expr.Expr, error) {
	if len(path) == 0 {
		return value, nil
	}
	name := strings.Join(path, ".")
	if _, ok := subcolumn.Resolve(value.Type(), name); !ok {
		return nil, nil
	}
	return expr.NewCall(env, "getSubcolumn", value, expr.Text(name))
}

// forgetAliases has the aliases bound again, once FROM has grown and their names may mean something else.
func (s *scope) forgetAliases() {
	for _, a := range s.aliases {
		a.bound = nil
	}
}
