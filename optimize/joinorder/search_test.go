package joinorder

import (
	"math"
	"math/rand/v2"
	"testing"
)

// cheapestOf tries every way to split a set into two neighbouring ones.
func cheapestOf(g *Graph, set Set) (best *Tree) {
	if set.Len() == 1 {
		return g.Leaf(set.First())
	}
	for part := (set - 1) & set; part != 0; part = (part - 1) & set {
		if part < set&^part || g.around(part, g.neighbours)&set == 0 {
			continue
		}
		if a, b := cheapestOf(g, part), cheapestOf(g, set&^part); a != nil && b != nil {
			if probe, build, cost := g.cheapest(a, b); probe != nil && (best == nil || cost < best.Cost) {
				best = g.Join(probe, build)
			}
		}
	}
	return best
}

func TestSearchFindsTheCheapestTree(t *testing.T) {
	for seed := range uint64(200) {
		r, g := rand.New(rand.NewPCG(seed, 0)), &Graph{}
		for i := range 2 + r.IntN(6) {
			g.Relations = append(g.Relations, Relation{Rows: math.Pow(10, 6*r.Float64()), Width: 8})
			if i > 1 && r.IntN(5) == 0 {
				g.Relations[i].Requires, g.Relations[i].PerRow, g.Relations[i].Keyed = Only(r.IntN(2)), r.Float64(), true
				continue
			}
			for other := range i {
				if g.Relations[other].Requires == 0 && (other == 0 && i == 1 || r.IntN(3) == 0) {
					selectivity := 1 / max(g.Relations[i].Rows, g.Relations[other].Rows)
					g.Edges = append(g.Edges, Edge{i, other, []int{g.Classes}, []float64{selectivity}, selectivity})
					g.Classes++
				}
			}
		}
		got, want := g.Best(), cheapestOf(g, g.all())
		if greedy := g.greedy(); got.Set != g.all() || greedy.Set != g.all() || math.Abs(got.Cost-want.Cost) > 1e-9*want.Cost {
			t.Errorf("seed %d: got %+v and greedily %+v, want %+v", seed, got, greedy, want)
		}
	}
}
