package windowing

import (
	"cmp"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/shuffle"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

const (
	// shareRows is about what one worker sorts within its cache. Up to so many rows in all come out in order.
	shareRows = 1 << 16
	// sortBytes is what sorting takes for each row, besides copies of it.
	sortBytes = 24
)

// A Parallel divides rows by their partitions. Each worker then sorts some of those and computes their results.
type Parallel struct {
	*shuffle.Shuffler
	team  *workers.Team
	spec  *Spec
	order sorting.Order
	keys  []int // that divide the rows
}

// NewParallel returns one for windows that need the given order. It must be closed.
// It is nil if the windows have no keys to divide the rows by.
func NewParallel(team *workers.Team, spec *Spec, order sorting.Order) *Parallel {
	keys := slices.DeleteFunc(slices.Clone(spec.commonKeys()), func(key int) bool { return spec.Columns[key].Contains(hashesApart) })
	if len(keys) == 0 {
		return nil
	}
	return &Parallel{shuffle.New(team, spec.Columns, keys, spec.TempDir), team, spec, order, keys}
}

// hashesApart reports whether values that sort as equal can differ in their bits, as 0 and -0 do.
func hashesApart(t *types.Type) bool {
	return t.IsFloat() || t.IsVariant() || t.Kind == types.KindJSON || t.Kind == types.KindQBit
}

// Finish gives out the rows with their results. It follows the last Add, in the leader.
func (p *Parallel) Finish(out workers.Sink) error {
	// Half is left for the operators that follow.
	allowance := p.team.Budget.Room() / int64(2*p.team.Size())
	shares, err := p.Shares(shareRows, allowance/8)
	if err != nil {
		return err
	}
	total := 0
	for _, share := range shares {
		total += share.Rows
	}
	var usual, large []shuffle.Share
	for _, share := range shares {
		needs := 4*share.Bytes + int64(share.Rows)*int64(sortBytes+indexBytes*len(p.spec.Windows))
		lopsided := share.Rows > max(4*shareRows, total/(p.team.Size()+1)*2)
		if needs > allowance || lopsided || share.Rows >= mostRows {
			large = append(large, share)
		} else {
			usual = append(usual, share)
		}
	}
	if err := p.runEach(usual, out); err != nil || len(large) == 0 {
		return err
	}
	return p.runTogether(large, out)
}

// A shareRunner is what a worker keeps from one share to the next.
type shareRunner struct {
	*evaluator
	gathered, sorted *vector.Tuple
	account          memory.Account
}

// runEach gives each share to one worker.
func (p *Parallel) runEach(shares []shuffle.Share, out workers.Sink) error {
	runners := workers.NewLocal(p.team, func() *shareRunner {
		r := &shareRunner{evaluator: newEvaluator(p.spec, p.team), account: memory.Account{Budget: p.team.Budget}}
		r.gathered, r.sorted = p.spec.newRows(&r.account), p.spec.newRows(&r.account)
		return r
	})
	defer func() {
		for r := range runners.All() {
			r.close()
			r.account.Close()
		}
	}()
	slices.SortStableFunc(shares, func(a, b shuffle.Share) int { return cmp.Compare(b.Rows, a.Rows) }) // so that the workers end together
	return p.team.Each(p.team.Size(), len(shares), func(w *workers.Worker, i int) error {
		r := runners.Of(w)
		rows, err := p.sort(w, r, shares[i])
		if err != nil {
			return err
		}
		return r.run(w, rows, out)
	})
}

// sort returns the rows of a share in order. They last until the runner's next.
func (p *Parallel) sort(w *workers.Worker, r *shareRunner, share shuffle.Share) (vector.Batch, error) {
	defer w.Arena.Rewind(w.Arena.Mark())
	constants, err := p.constantKeys(w, share)
	if err != nil {
		return vector.Batch{}, err
	}
	r.gathered.Reset()
	err = p.Read(w, share, func(_ *workers.Worker, batch vector.Batch) error {
		for i, column := range batch.Columns {
			if constants[i] == nil {
				r.gathered.Fields[i].(vector.Builder).Append(column)
			}
		}
		return nil
	})
	if err != nil {
		return vector.Batch{}, err
	}
	order := slices.DeleteFunc(slices.Clone(p.order), func(key sorting.Key) bool { return constants[key.Column] != nil })
	rows, err := order.Permutation(w, vector.Batch{Columns: r.gathered.Fields, Rows: share.Rows}, share.Rows)
	r.sorted.Reset()
	sorted := vector.Batch{Columns: slices.Clone(r.sorted.Fields), Rows: share.Rows}
	for i, column := range sorted.Columns {
		if constants[i] == nil {
			column.(vector.Builder).AppendRows(r.gathered.Fields[i], rows)
		} else {
			sorted.Columns[i] = vector.Repeat(constants[i], share.Rows)
		}
	}
	return sorted, err
}

// constantKeys returns, by column, the value of each key that is the same throughout a share, and that no call reads.
// A large share is mostly one partition, whose keys then need no copying or sorting.
func (p *Parallel) constantKeys(w *workers.Worker, share shuffle.Share) ([]vector.Vector, error) {
	constants, keys := make([]vector.Vector, len(p.spec.Columns)), slices.DeleteFunc(slices.Clone(p.keys), p.spec.isRead)
	if share.Rows <= shareRows || p.Spilled() || len(keys) == 0 {
		return constants, nil
	}
	err := p.Read(w, share, func(_ *workers.Worker, batch vector.Batch) error {
		keys = slices.DeleteFunc(keys, func(key int) bool {
			column := batch.Columns[key]
			if constants[key] == nil {
				constants[key] = column.Take(nil, []uint32{0})
			}
			varies := vector.Compare(constants[key], 0, column, 0, vector.NullsHigh) != 0 ||
				simd.Count(window.Changes(w.Arena, []vector.Vector{column}, 0, batch.Rows)) > 0
			if varies {
				constants[key] = nil
			}
			return varies
		})
		return nil
	})
	return constants, err
}

// runTogether has all workers sort the shares that are too much for one. Both the sort and the stream can spill.
func (p *Parallel) runTogether(shares []shuffle.Share, out workers.Sink) error {
	sorter := sorting.NewSorter(p.team, p.spec.Columns, p.order, math.MaxInt, p.spec.TempDir)
	defer sorter.Close()
	err := p.team.Each(p.team.Size(), len(shares), func(w *workers.Worker, i int) error { return p.Read(w, shares[i], sorter.Add) })
	if err != nil {
		return err
	}
	p.Close()
	stream := NewStream(p.team, p.spec, out)
	defer stream.Close()
	if err := sorter.Finish(stream.Add); err != nil {
		return err
	}
	return stream.Finish(p.team.Leader())
}
