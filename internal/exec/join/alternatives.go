package join

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// runAlternatives joins by several sets of keys, of which a match agrees in at least one. It merges
// the candidates that each finds, for as many probe rows at a time as fill a few batches.
func (p probe) runAlternatives() (err error) {
	a := p.worker.Arena
	found := make([]candidates, len(p.indexes))
	for i := range found {
		if found[i], err = p.lookUp(i); err != nil {
			return err
		}
	}
	for from, to, mark := 0, 0, a.Mark(); from < p.batch.Rows; from = to {
		total := 0
		for ; to < p.batch.Rows && total < 4*vector.BatchRows; to++ {
			for _, each := range found {
				total += len(each.of(to, p.missing))
			}
		}
		some := p
		if some.batch = p.batch.Slice(a, from, to); p.matched != nil {
			some.matched = p.matched[from:to]
		}
		if err := some.join(unite(a, found, from, to, total, p.missing)); err != nil {
			return err
		}
		a.Rewind(mark)
	}
	return nil
}

// unite returns the candidates that a range of probe rows have in any of several, which are total at most.
func unite(a *vector.Arena, found []candidates, from, to, total int, missing uint32) candidates {
	united := candidates{vector.Alloc[uint32](a, to-from), vector.Alloc[uint32](a, to-from), vector.Alloc[uint32](a, total+1)[:0]}
	for row := from; row < to; row++ {
		start, lists := len(united.members), 0
		for _, each := range found {
			list := each.of(row, missing)
			united.members, lists = append(united.members, list...), lists+min(len(list), 1)
		}
		if own := united.members[start:]; lists > 1 {
			slices.Sort(own)
			united.members = united.members[:start+len(slices.Compact(own))]
		}
		united.starts[row-from], united.counts[row-from] = uint32(start), uint32(len(united.members)-start)
	}
	united.members = append(united.members, missing)
	return united
}
