package window

import (
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/parse"
)

func resolveAggregate(env *function.Env, call Call) (*Func, error) {
	frame, err := frameOf(call, defaultFrame)
	if err != nil {
		return nil, err
	}
	name, args := call.Name, make([]*types.Type, len(call.Args))
	for i, arg := range call.Args {
		args[i] = arg.Type
	}
	if call.Nulls == parse.RespectNulls && !strings.HasSuffix(name, respectNulls) {
		name += respectNulls
	}
	f, err := registry.Resolve(env, name, call.Params, args)
	if err != nil {
		return nil, err
	}
	return &Func{Name: f.Name, Type: f.Type, frame: frame, start: func() evaluator { return evaluatorOf(f, args) }}, nil
}

func evaluatorOf(f *aggregate.Func, args []*types.Type) evaluator {
	if name, respects := strings.CutSuffix(f.Name, respectNulls); (name == "any" || name == "anyLast") && (respects || !args[0].IsNullable()) {
		return frameEnd(f.Type, name == "anyLast")
	}
	if p := newPicker(f, args); p != nil {
		return p
	}
	g := &aggregation{of: f, narrow: narrowFrame}
	if slices.ContainsFunc(args, func(t *types.Type) bool { return t.Bare().IsFloat() }) {
		g.narrow = smallFrame // rows are then added in order, and sums are rounded as ClickHouse's are
	}
	return g
}

const respectNulls = "_respect_nulls"

// A span is the rows from one up to another.
type span struct{ start, end uint32 }

func (s span) rows() int { return int(s.end - s.start) }

// extends reports whether s is other and perhaps some rows after it.
func (s span) extends(other span) bool { return s.start == other.start && s.end >= other.end }

// aggregation applies an aggregate to frames. Small ones become the groups of one
// batch. Large ones are done in turn, each on top of the last if it extends that.
// Those that overlap without extending each other are split in two: see slide.
type aggregation struct {
	of        *aggregate.Func
	each      aggregate.States // a group for each small frame
	running   aggregate.States // one group
	covered   span             // the rows that running has seen
	collected vector.Builder
	frames    []span // the distinct frames of the rows in hand
	pieces    []span // the rows that each group is given
	narrow    int    // the most rows of a sliding frame that are added anew for each
	heads     heads
}

const (
	// smallFrame is the rows at which gathering them costs as much as a call of their own.
	smallFrame = 48
	// narrowFrame is the rows at which adding them costs as much as splitting their frame.
	narrowFrame = 6
	// longSlide is the frames in a run at which adding slices of rows beats gathering them.
	longSlide = 64
)

func (g *aggregation) bytes() int {
	return g.each.Bytes() + g.running.Bytes() + g.collected.Bytes() + g.heads.bytes()
}

func (g *aggregation) results(a *vector.Arena, c *cursor, args []vector.Vector) (results vector.Vector, err error) {
	if g.each == nil {
		g.each, g.running, g.collected = g.of.New(c.account), g.of.New(c.account), vector.NewIn(c.account, g.of.Type)
	}
	if c.from == 0 {
		g.restart(0)
		g.heads.restart()
	}
	starts, ends := c.frames(a)
	frames, frameOfRow := g.frames[:0], vector.Alloc[uint32](a, c.rows())
	for i := range frameOfRow {
		if frame := (span{starts[i], max(starts[i], ends[i])}); i == 0 || frame != frames[len(frames)-1] {
			frames = append(frames, frame)
		}
		frameOfRow[i] = uint32(len(frames) - 1)
	}
	g.frames = frames
	work, before := 0, g.covered
	for _, frame := range frames {
		work, before = work+g.missing(frame, before).rows(), frame
	}
	overlap := work > 2*int(frames[len(frames)-1].end-frames[0].start)
	switch batch := (vector.Batch{Columns: args}); {
	case g.of.Cumulative && overlap && work > g.narrow*len(frames):
		results, err = g.slide(a, c, frames, batch)
	case work > smallFrame*len(frames):
		results, err = g.inTurn(a, c, frames, batch)
	default:
		if err = g.together(a, c, frames, batch); err == nil {
			results, err = g.each.Results(a, vector.Sequence(a, len(frames)))
		}
	}
	if err == nil {
		err = c.check(g.bytes())
	}
	if err != nil || len(frames) == c.rows() {
		return results, err
	}
	return results.Take(a, frameOfRow), nil
}

func (g *aggregation) restart(start uint32) {
	g.running.Resize(0)
	g.running.Resize(1)
	g.covered = span{start, start}
}

// missing returns the rows of a frame that together has to add, given the frame before.
func (g *aggregation) missing(frame, before span) span {
	if g.of.Cumulative && frame.extends(before) {
		frame.start = before.end
	}
	return frame
}

// together leaves the state of each frame in a group of each.
func (g *aggregation) together(a *vector.Arena, c *cursor, frames []span, args vector.Batch) error {
	pieces, before := g.pieces[:0], g.covered
	for _, frame := range frames {
		pieces, before = append(pieces, g.missing(frame, before)), frame
	}
	g.pieces = pieces
	if err := fill(a, c, g.each, pieces, args); err != nil {
		return err
	}
	return g.accumulate(a, frames)
}

// accumulate completes the groups that were given only the rows that the frame before lacks.
func (g *aggregation) accumulate(a *vector.Arena, frames []span) (err error) {
	if !g.of.Cumulative {
		return nil
	}
	first, last := []uint32{0}, len(frames)-1
	if frames[0].extends(g.covered) {
		err = g.each.Merge(first, g.running, first)
	}
	into, from := vector.Alloc[uint32](a, last)[:0], vector.Alloc[uint32](a, last)[:0]
	for group := range uint32(last) {
		if frames[group+1].extends(frames[group]) {
			into, from = append(into, group+1), append(from, group)
		}
	}
	err = errors.Join(err, g.each.Merge(into, g.each, from))
	g.restart(0)
	g.covered = frames[last]
	return errors.Join(err, g.running.Merge(first, g.each, []uint32{uint32(last)}))
}

func (g *aggregation) inTurn(a *vector.Arena, c *cursor, frames []span, args vector.Batch) (vector.Vector, error) {
	g.collected.Reset()
	mark, only := a.Mark(), []uint32{0}
	for _, frame := range frames {
		if !frame.extends(g.covered) {
			g.restart(frame.start)
		}
		for g.covered.end < frame.end {
			from, to := int(g.covered.end), int(min(g.covered.end+vector.BatchRows, frame.end))
			if err := addSlice(a, g.running, args, from, to-from, nil); err != nil {
				return nil, err
			}
			g.covered.end = uint32(to)
			if err := c.check(g.bytes()); err != nil {
				return nil, err
			}
		}
		result, err := g.running.Results(a, only)
		if err != nil {
			return nil, err
		}
		g.collected.Append(result)
		a.Rewind(mark)
		if err := c.check(g.bytes()); err != nil {
			return nil, err
		}
	}
	return g.collected, nil
}
