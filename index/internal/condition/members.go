package condition

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// fewMembers is how many members of a set are worth looking at one by one.
const fewMembers = 32

// A field ties one field of a set's members to a key.
type field struct {
	key    int
	links  chain // from the key to the values
	values *Column
}

// members is a set of tuples, sorted by its fields, which are in the order of their keys.
type members struct {
	fields []field
	order  []uint32
	// whole is set if the fields decide membership, and do not merely follow from it.
	whole bool
	// nullIsNull is set if the one field is the subject, whose NULL makes the result NULL.
	nullIsNull bool
	otherwise  Outcomes // of rows that are no members
}

func (r *Ranges) ofMembership(m membership, nullable bool) Test[Box] {
	subjects, columns := []expr.Expr{m.subject}, []vector.Vector{m.set}
	tuples, isTuple := m.set.(*vector.Tuple)
	if args := expr.CallOf(m.subject, "tuple"); isTuple && args != nil {
		subjects, columns = args, tuples.Fields
	}
	set := &members{otherwise: False}
	var test Test[Box]
	decided := make([]bool, len(subjects))
	for key, k := range r.keys {
		for i, subject := range subjects {
			if links, ok := k.under(subject); ok {
				set.fields, decided[i] = append(set.fields, field{key, links, NewColumn(subject.Type(), columns[i])}), true
			} else if images := imagesOf(columns[i], subject, k); images != nil {
				set.fields = append(set.fields, field{key, nil, NewColumn(k.Expr.Type(), images)})
			} else {
				test = intersect(test, r.pushedMembers(subject, columns[i], key))
				continue
			}
			r.used = max(r.used, key+1)
		}
	}
	if len(set.fields) == 0 {
		return test
	}
	set.whole = !slices.Contains(decided, false)
	if set.nullIsNull = nullable && set.whole && len(set.fields) == 1 && !isTuple && !m.matchesNull; nullable && !set.nullIsNull {
		set.otherwise |= Null
	}
	set.sort(m.set.Len())
	excludes := True
	if set.whole {
		excludes |= False
	}
	return intersect(test, Test[Box]{set.judge, excludes})
}

// imagesOf returns the key for each of some values of a subject, or nil if that cannot be known.
func imagesOf(values vector.Vector, subject expr.Expr, k Key) vector.Vector {
	links, ok := k.over(subject)
	if !ok || k.Zone == AnyZone || subject.Type().Bare().IsFloat() {
		return nil
	}
	values, nulls := vector.SplitNulls(nil, values)
	if slices.Contains(nulls, 1) {
		return nil
	}
	for _, l := range links {
		if values = l.apply(values); values == nil {
			return nil
		}
	}
	return values
}

// pushedMembers is pushed for a set whose members reach the key only as ranges.
func (r *Ranges) pushedMembers(subject expr.Expr, values vector.Vector, key int) Test[Box] {
	related := false
	for base := subject; base != nil && !related; base = innerOf(base) {
		_, related = r.keys[key].over(base)
	}
	if !related {
		return Test[Box]{}
	}
	column, all := NewColumn(subject.Type(), values), []Span{Everything(subject.Type())}
	var spans []Span
	for row := range column.Len() {
		if row > 0 && column.Len() > fewMembers {
			spans[0] = spans[0].Hull(column.Value(row))
		} else {
			spans = append(spans, column.Value(row))
		}
	}
	return r.pushed(cases{subject, [outcomeBits][]Span{spans, all, all}}, key)
}

func (m *members) sort(rows int) {
	batch, order := vector.Batch{Rows: rows}, make(sorting.Order, len(m.fields))
	for i, f := range m.fields {
		values := f.values.values
		if f.values.nulls != nil {
			values = &vector.Nullable{Nulls: f.values.nulls, Values: values}
		}
		batch.Columns, order[i] = append(batch.Columns, values), sorting.Key{Column: i, Nulls: vector.NullsHigh}
	}
	m.order = order.Sorted(batch)
}

func (m *members) judge(box Box) Verdict {
	var few [4]Span
	spans, single := Box(few[:0]), true
	for _, f := range m.fields {
		s := f.links.image(box[f.key])
		spans, single = append(spans, s), single && !s.nan && !s.null && s.point()
	}
	possible := m.otherwise
	if first := &spans[0]; m.nullIsNull && first.null {
		if first.null = false; first.empty() {
			return exactly(Null)
		}
		possible |= Null
	}
	switch {
	case !m.meets(spans, 0, m.order):
		return verdictOf(possible, m.otherwise)
	case single && m.whole:
		return exactly(True)
	case single:
		return exactly(possible | True)
	case m.whole:
		return verdictOf(possible|True, 0)
	}
	return verdictOf(possible|True, m.otherwise)
}

// meets reports whether one of some members, which agree in the earlier fields, may lie in the spans.
func (m *members) meets(spans Box, at int, rows []uint32) bool {
	if at == len(spans) || len(rows) == 0 {
		return len(rows) > 0
	}
	s, column := &spans[at], m.fields[at].values
	if column.float || column.nulls != nil {
		odd := sort.Search(len(rows), func(i int) bool { return column.rank(int(rows[i])) != ordinary })
		if (s.nan || s.null) && m.meetsAny(spans, at, rows[odd:]) {
			return true
		}
		rows = rows[:odd]
	}
	if !s.ranged {
		return false
	}
	member := func(i int) bound { return bound{value: column.at(int(rows[i]))} }
	rows = rows[sort.Search(len(rows), func(i int) bool { return !nothingBetween(s.low, member(i)) }):]
	if len(rows) == 0 || at == len(spans)-1 {
		return len(rows) > 0 && !nothingBetween(member(0), s.high)
	}
	rows = rows[:sort.Search(len(rows), func(i int) bool { return nothingBetween(member(i), s.high) })]
	if len(rows) == 0 || column.compare(int(rows[0]), int(rows[len(rows)-1])) == 0 {
		return m.meets(spans, at+1, rows)
	}
	return m.meetsAny(spans, at+1, rows)
}

// meetsAny is meets for members that are in no order.
func (m *members) meetsAny(spans Box, from int, rows []uint32) bool {
	return len(rows) > fewMembers || slices.ContainsFunc(rows, func(row uint32) bool {
		for at := from; at < len(spans); at++ {
			if member := m.fields[at].values.Value(int(row)); !member.overlaps(&spans[at]) {
				return false
			}
		}
		return true
	})
}
