package joinorder

import "slices"

// mostExhaustive is the number of relations up to which all trees are tried. Where all are
// joined with each other, that takes some milliseconds, and each one more three times as long.
const mostExhaustive = 12

// Best returns the cheapest tree of all relations that it can find.
func (g *Graph) Best() *Tree {
	g.prepare()
	if len(g.Relations) <= mostExhaustive {
		if best := g.exhaustive(); best != nil {
			return best
		}
	}
	return g.greedy()
}

// A search holds the best tree so far for each set of relations.
type search struct {
	*Graph
	best []*Tree
}

// exhaustive returns nil if every tree needs a cross product that the graph does not offer.
func (g *Graph) exhaustive() *Tree {
	s := search{g, make([]*Tree, g.all()+1)}
	for i := range g.Relations {
		s.best[Only(i)] = g.Leaf(i)
	}
	for i := range slices.Backward(g.Relations) {
		s.complement(Only(i))
		s.grow(Only(i), upTo(i), s.complement)
	}
	return s.best[g.all()]
}

func upTo(relation int) Set { return Only(relation)<<1 - 1 }

// grow visits each connected set that adds to the given one and avoids the excluded, subsets before their supersets.
func (s search) grow(set, excluded Set, visit func(Set)) {
	neighbours := s.around(set, s.neighbours) &^ excluded
	for more := -neighbours & neighbours; more != 0; more = (more - neighbours) & neighbours {
		visit(set | more)
	}
	for more := -neighbours & neighbours; more != 0; more = (more - neighbours) & neighbours {
		s.grow(set|more, excluded|neighbours, visit)
	}
}

// complement joins a set with each connected neighbouring set whose relations all come after its first.
func (s search) complement(set Set) {
	if s.best[set] == nil {
		return
	}
	excluded := set | upTo(set.First())
	neighbours := s.around(set, s.neighbours) &^ excluded
	try := func(other Set) { s.try(s.best[set], s.best[other]) }
	for i := range neighbours.All() {
		try(Only(i))
		s.grow(Only(i), excluded|neighbours&upTo(i), try)
	}
}

func (s search) try(a, b *Tree) {
	if b == nil {
		return
	}
	probe, build, cost := s.cheapest(a, b)
	if best := &s.best[a.Set|b.Set]; probe != nil && (*best == nil || cost < (*best).Cost) {
		*best = s.Join(probe, build)
	}
}

// greedy keeps joining the two trees that give the fewest rows, and neighbours before others.
func (g *Graph) greedy() *Tree {
	trees := make([]*Tree, len(g.Relations))
	for i := range trees {
		trees[i] = g.Leaf(i)
	}
	for len(trees) > 1 {
		best := g.bestPair(trees, func(t *Tree) Set { return g.around(t.Set, g.keyed) })
		if best == nil {
			best = g.bestPair(trees, func(*Tree) Set { return g.all() })
		}
		trees = append(slices.DeleteFunc(trees, func(t *Tree) bool { return best.Set.Has(t.Set) }), best)
	}
	return trees[0]
}

func (g *Graph) bestPair(trees []*Tree, partners func(*Tree) Set) (best *Tree) {
	for i, a := range trees {
		allowed := partners(a)
		for _, b := range trees[:i] {
			if allowed&b.Set == 0 {
				continue
			}
			if probe, build, _ := g.cheapest(a, b); probe != nil && (best == nil || g.rowsOf(a.Set|b.Set) < best.Rows) {
				best = g.Join(probe, build)
			}
		}
	}
	return best
}
