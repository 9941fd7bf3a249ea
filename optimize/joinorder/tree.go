package joinorder

import "math"

// A Tree is one relation, or a join of two trees.
type Tree struct {
	Set          Set
	Probe, Build *Tree // nil for one relation
	Rows, Cost   float64

	width float64
}

// Costs are in rows probed.
const (
	buildCost    = 3
	bytesPerCost = 16
)

// BuildCost returns the cost of holding and indexing some rows of a width.
func BuildCost(rows, width float64) float64 { return rows * (buildCost + width/bytesPerCost) }

// Leaf returns the tree of one relation.
func (g *Graph) Leaf(relation int) *Tree {
	return &Tree{Set: Only(relation), Rows: g.Relations[relation].Rows, width: g.Relations[relation].Width}
}

// dependent returns the relation that a tree is, if that is the right side of a left join.
func (g *Graph) dependent(t *Tree) *Relation {
	if relation := &g.Relations[t.Set.First()]; t.Probe == nil && relation.Requires != 0 {
		return relation
	}
	return nil
}

// Join returns the join of two trees with the sides as given.
func (g *Graph) Join(probe, build *Tree) *Tree {
	g.prepare()
	set := probe.Set | build.Set
	return &Tree{set, probe, build, g.rowsOf(set), g.cost(probe, build), probe.width + build.width}
}

// cost leaves out the rows of the result. They count as the input of the next join.
func (g *Graph) cost(probe, build *Tree) float64 {
	cost := probe.Cost + build.Cost + BuildCost(build.Rows, build.width) + probe.Rows
	if g.around(probe.Set, g.keyed)&build.Set == 0 {
		cost += probe.Rows * build.Rows
	}
	return cost
}

// cheapest returns the better way to join two trees, and an infinite cost if they cannot be joined yet.
func (g *Graph) cheapest(a, b *Tree) (probe, build *Tree, cost float64) {
	if g.dependent(a) != nil {
		a, b = b, a
	}
	right := g.dependent(b)
	if g.dependent(a) != nil || right != nil && !a.Set.Has(right.Requires) {
		return nil, nil, math.Inf(1)
	}
	cost = g.cost(a, b)
	if swapped := g.cost(b, a); swapped < cost && (right == nil || !right.Builds) {
		return b, a, swapped
	}
	return a, b, cost
}
