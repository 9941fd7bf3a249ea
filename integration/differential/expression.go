package differential

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A leaf is a column, or a member of one.
type leaf struct {
	sql  string
	of   dataType
	pool []string
}

// A scope makes expressions over the leaves that a clause can see.
type scope struct {
	dice
	leaves []leaf
	keys   []leaf // the columns that indexes know
}

// newScope returns the scope of a table. Subcolumns, and the columns that * omits, are
// left out where it is read through a subquery.
func newScope(d dice, t *table, qualifier string, subcolumns bool) scope {
	s := scope{dice: d}
	for _, c := range t.columns {
		if c.computed && !subcolumns {
			continue
		}
		l := leaf{qualifier + c.name, c.of, c.pool}
		if c.name == "id" {
			l.pool = []string{"1", strconv.Itoa(d.IntN(t.rows)), strconv.Itoa(d.IntN(t.rows)), strconv.Itoa(t.rows)}
		}
		s.leaves = append(s.leaves, l) // twice, to outweigh its members
		s.addLeaf(l)
		if c.inKey {
			s.keys = append(s.keys, l)
		}
		if subcolumns && c.name[0] != '`' {
			s.addMembers(l, c.of.subcolumns())
		}
	}
	return s
}

func (s *scope) addLeaf(l leaf) {
	s.leaves = append(s.leaves, l)
	s.addMembers(l, l.of.members)
}

func (s *scope) addMembers(l leaf, members []member) {
	for _, m := range members {
		s.addLeaf(leaf{sql: fmt.Sprintf(m.format, l.sql), of: m.of})
	}
}

func (s scope) with(other scope) scope {
	return scope{s.dice, slices.Concat(s.leaves, other.leaves), slices.Concat(s.keys, other.keys)}
}

func (s scope) leafWhere(fits func(dataType) bool) (leaf, bool) {
	for _, i := range s.Perm(len(s.leaves)) {
		if fits(s.leaves[i].of) {
			return s.leaves[i], true
		}
	}
	return leaf{}, false
}

// constant returns a value of a scalar leaf's type, most often one that it holds.
func (s scope) constant(l leaf) string {
	for {
		value := l.of.value(s.dice)
		if len(l.pool) > 0 && !s.oneIn(4) {
			value = pick(s.dice, l.pool)
		}
		if value != "NULL" {
			return value
		}
	}
}

// expression returns an expression of a kind, or of one that a union such as "Key" stands for.
func (s scope) expression(k kind, depth int) *phrase {
	if union, ok := unions[k]; ok {
		k = pick(s.dice, union)
	}
	var p *phrase
	l, found := s.leafWhere(func(t dataType) bool { return t.kind == k })
	switch {
	case k == kindBool && (depth <= 0 || s.oneIn(2)):
		p = s.predicate()
	case depth > 0 && !s.oneIn(4) && len(forms[k]) > 0:
		p = s.fill(pick(s.dice, forms[k]), depth-1)
	case found:
		p = word(l.sql)
	default:
		p = s.fill(standIns[k], 0)
	}
	p.kind = k
	return p
}

// fill completes a form. {Kind} is an expression, {#Kind} a constant, and {a|b} one of the choices.
func (s scope) fill(form string, depth int) *phrase {
	p := &phrase{}
	for {
		text, rest, found := strings.Cut(form, "{")
		p.add(word(text))
		if !found {
			return p
		}
		var hole string
		hole, form, _ = strings.Cut(rest, "}")
		switch {
		case strings.Contains(hole, "|"):
			p.add(word(s.choose(hole)))
		case hole[0] == '#':
			p.add(word(constants[kind(hole[1:])](s.dice)))
		default:
			p.add(s.expression(kind(hole), depth))
		}
	}
}

// shown returns an expression for a result's column.
func (s scope) shown() *phrase {
	switch s.IntN(10) {
	case 0, 1, 2:
		return word(pick(s.dice, s.leaves).sql)
	case 3:
		return s.fill(pick(s.dice, finalForms), 1)
	}
	return s.expression("Any", s.between(1, 3))
}

// predicate returns a condition of the sort that indexes use.
func (s scope) predicate() *phrase {
	l := pick(s.dice, s.leaves)
	if len(s.keys) > 0 && s.oneIn(2) {
		l = pick(s.dice, s.keys)
	}
	choices := predicates[l.of.kind]
	if l.of.scalar && (len(choices) == 0 || !s.oneIn(3)) {
		choices = comparisons
	}
	if len(choices) == 0 {
		return s.predicate()
	}
	form := strings.ReplaceAll(pick(s.dice, choices), "@", l.sql)
	for strings.Contains(form, "?") {
		value := s.constant(l)
		if s.oneIn(6) && l.of.kind != kindWide {
			value = fmt.Sprintf("CAST(%s AS %s)", value, l.of.name)
		}
		form = strings.Replace(form, "?", value, 1)
	}
	return s.fill("("+form+")", 0)
}
