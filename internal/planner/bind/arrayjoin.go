package bind

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// An arrayJoin is a relation with some arrays unfolded.
type arrayJoin struct {
	relation
	block *block
	left  bool
	items []unfolded
}

// An unfolded is one array of an ARRAY JOIN.
type unfolded struct {
	array    expr.Expr
	element  *expr.Column // under the name that the query knows it by
	replaces bool         // it has no alias, so the array's own name now means the element
}

func (s *scope) arrayJoin(syntax *parse.ArrayJoin) error {
	joined := &arrayJoin{relation: s.block.from, block: s.block, left: syntax.Left}
	for _, e := range syntax.Arrays {
		aliased, hasAlias := e.(*parse.Aliased)
		if hasAlias {
			e = aliased.Expr
		}
		arrays, err := s.arraysOf(e)
		if err != nil {
			return err
		}
		for _, array := range arrays {
			if name := s.columnName(e); hasAlias && strings.HasPrefix(array.name, name) {
				array.name = aliased.Name + array.name[len(name):]
			}
			element, err := elementOf(array.Expr, array.name)
			if err != nil {
				return err
			}
			s.block.taken = append(s.block.taken, array.name)
			joined.items = append(joined.items, unfolded{array.Expr, element, !hasAlias})
		}
	}
	s.block.from = joined
	s.forgetAliases()
	return nil
}

// arraysOf binds one item of ARRAY JOIN. The name of a Nested stands for itself and its members.
func (s *scope) arraysOf(e parse.Expr) ([]named, error) {
	var members []parse.Expr
	if ident, ok := e.(*parse.Ident); ok {
		known, name := s.block.from.names(), ident.Parts[len(ident.Parts)-1]
		for _, member := range nestedMembers(known, name) {
			if !slices.Contains(known, name) && s.aliases[name] == nil {
				members = append(members, &parse.Ident{Parts: append(slices.Clone(ident.Parts), member)})
			}
		}
	}
	arrays, err := s.results(members)
	if err != nil {
		return nil, err
	}
	whole, err := s.results([]parse.Expr{e})
	if err != nil && len(arrays) > 0 { // a subquery has only the members
		return arrays, nil
	}
	return append(arrays, whole...), err
}

func (a *arrayJoin) resolve(parts []string) (field, error) {
	for name, path := range splits(parts) {
		for _, item := range a.items {
			if item.element.Name != name {
				continue
			}
			if value, err := member(a.block.env, item.element, path); value != nil || err != nil {
				return field{named: named{value, strings.Join(parts, ".")}}, err
			}
		}
	}
	f, err := a.relation.resolve(parts)
	return a.replace(f), err
}

func (a *arrayJoin) replace(f field) field {
	for _, item := range a.items {
		if item.replaces && f.Expr != nil && expr.Equal(item.array, f.Expr) {
			f.Expr = item.element
		}
	}
	return f
}

func (a *arrayJoin) star(only *table) ([]field, error) {
	fields, err := a.relation.star(only)
	for i, f := range fields {
		fields[i] = a.replace(f)
	}
	return fields, err
}

func (a *arrayJoin) build() (plan.Node, error) {
	input, err := a.relation.build()
	if err != nil {
		return nil, err
	}
	st, node := a.block.newStage(input), &plan.ArrayJoin{Left: a.left}
	var arrays []expr.Expr
	for _, item := range a.items {
		arrays, node.Elements = append(arrays, item.array), append(node.Elements, item.element)
	}
	node.Arrays, err = st.compute(arrays...)
	node.Input, node.Output = st.node, slices.Concat(st.node.Columns(), node.Elements)
	return node, err
}
