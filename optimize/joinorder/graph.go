// Package joinorder finds the cheapest tree of joins for a query graph. It knows nothing of plans.
//
// Up to a dozen relations it tries every tree without needless cross products, by dynamic programming
// over connected subgraphs (Moerkotte and Neumann, "Dynamic Programming Strikes Back"). Beyond that
// it is greedy. An outer, semi or anti join is a hyperedge from what its condition needs to its one right relation.
package joinorder

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A Set has a bit for each of some relations.
type Set uint64

// MostRelations is how many a Set can hold.
const MostRelations = 64

// Only returns the set of one relation.
func Only(relation int) Set { return 1 << relation }

// Has reports whether all of other is in s.
func (s Set) Has(other Set) bool { return other&^s == 0 }

// Len returns the number of relations.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest relation.
func (s Set) First() int { return bits.TrailingZeros64(uint64(s)) }

// All yields the relations in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(s.First()); s &= s - 1 {
		}
	}
}

// A Relation is one input of the joins.
type Relation struct {
	Rows  float64
	Width float64 // the bytes of a row

	// Requires, unless empty, makes it the right side of a left join whose left side has at least those.
	Requires Set
	PerRow   float64 // the rows that this join makes of a left one
	Keyed    bool    // it has a key
	Builds   bool    // it must be the build side
}

// An Edge is the equalities between two relations. Each belongs to a class of values that are all
// equal, so that around a cycle one of them follows from the rest.
type Edge struct {
	A, B        int
	Classes     []int
	Each        []float64 // the selectivity of each equality
	Selectivity float64   // of all together
}

// A Predicate is any other condition.
type Predicate struct {
	Relations   Set
	Selectivity float64
	Hashable    bool
}

// A Graph is relations and the conditions between them.
type Graph struct {
	Relations  []Relation
	Edges      []Edge
	Classes    int
	Predicates []Predicate

	neighbours, keyed []Set // for each relation: those that any condition ties it to, and those that a key does
	rows              map[Set]float64
	leaders           [][MostRelations]uint8 // for each class, a union-find forest
}

func (g *Graph) prepare() {
	if g.rows != nil {
		return
	}
	g.neighbours, g.keyed = make([]Set, len(g.Relations)), make([]Set, len(g.Relations))
	g.rows, g.leaders = map[Set]float64{}, make([][MostRelations]uint8, g.Classes)
	// Compound keys first, then the weakest equalities: that picks the smaller of two estimates of a class's values.
	slices.SortStableFunc(g.Edges, func(a, b Edge) int {
		return cmp.Or(len(b.Classes)-len(a.Classes), cmp.Compare(b.Selectivity, a.Selectivity))
	})
	for _, edge := range g.Edges {
		g.link(Only(edge.A), Only(edge.B), true)
	}
	for _, predicate := range g.Predicates {
		if first := Only(predicate.Relations.First()); predicate.Relations.Len() == 2 {
			g.link(first, predicate.Relations&^first, predicate.Hashable)
		}
	}
	for i, relation := range g.Relations {
		g.link(Only(i), relation.Requires, relation.Keyed)
	}
	g.linkComponents()
}

func (g *Graph) link(a, b Set, keyed bool) {
	for _, pair := range [][2]Set{{a, b}, {b, a}} {
		for i := range pair[0].All() {
			if g.neighbours[i] |= pair[1]; keyed {
				g.keyed[i] |= pair[1]
			}
		}
	}
}

// linkComponents allows the cross products without which there is no tree.
func (g *Graph) linkComponents() {
	all := g.all()
	for left := all; ; {
		component := Only(left.First())
		for grown := g.around(component, g.neighbours) & left; grown != 0; grown = g.around(component, g.neighbours) & left {
			component |= grown
		}
		if left &^= component; left == 0 {
			return
		}
		g.link(component, left, false)
	}
}

func (g *Graph) all() Set { return Set(math.MaxUint64) >> (MostRelations - len(g.Relations)) }

// around returns the relations outside a set that some links lead to.
func (g *Graph) around(set Set, links []Set) (found Set) {
	for rest := set; rest != 0; rest &= rest - 1 {
		found |= links[rest.First()]
	}
	return found &^ set
}

// rowsOf returns the size of the join of some relations, which is the same in any order.
func (g *Graph) rowsOf(set Set) float64 {
	rows, known := g.rows[set]
	if known {
		return rows
	}
	rows = 1
	for i := range set.All() {
		if relation := g.Relations[i]; relation.Requires != 0 {
			rows *= relation.PerRow
		} else {
			rows *= relation.Rows
		}
	}
	clear(g.leaders)
	for _, edge := range g.Edges {
		if set.Has(Only(edge.A) | Only(edge.B)) {
			rows *= g.apply(edge)
		}
	}
	for _, predicate := range g.Predicates {
		if set.Has(predicate.Relations) {
			rows *= predicate.Selectivity
		}
	}
	g.rows[set] = max(rows, 1)
	return g.rows[set]
}

// apply returns the selectivity of those of an edge's equalities that do not follow from earlier ones.
func (g *Graph) apply(edge Edge) float64 {
	selectivity, fresh := 1.0, 0
	for i, class := range edge.Classes {
		leaders := &g.leaders[class] // a relation plus one, or 0 for a root
		root := func(relation int) int {
			for leaders[relation] != 0 {
				relation = int(leaders[relation]) - 1
			}
			return relation
		}
		if a, b := root(edge.A), root(edge.B); a != b {
			leaders[a], selectivity, fresh = uint8(b+1), selectivity*edge.Each[i], fresh+1
		}
	}
	if fresh == len(edge.Classes) {
		return edge.Selectivity
	}
	return max(selectivity, edge.Selectivity)
}
