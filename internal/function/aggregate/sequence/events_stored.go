package sequence

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// The forms here are a flag that promises order, a UInt64 count, and records of two numbers.

// readRecords appends the numbers of each record, of the given widths, to two lists.
func readRecords(r *wire.Reader, firstWidth, secondWidth int) (firsts, seconds []uint64) {
	r.Flag()
	for range r.Fit(r.Word(8), firstWidth+secondWidth) {
		firsts, seconds = append(firsts, r.Word(firstWidth)), append(seconds, r.Word(secondWidth))
	}
	return firsts, seconds
}

func skipRecords(width int) func(*wire.Reader) {
	return func(r *wire.Reader) {
		r.Flag()
		r.Bytes(width * r.Fit(r.Word(8), width))
	}
}

func appendRecordsHead(dst []byte, sorted bool, count int) []byte {
	return wire.Append(wire.AppendFlag(dst, sorted), uint64(count))
}

// listedFields returns the two fields of the tuples in one group's list.
func listedFields(states aggregate.States, group uint32) (first, second vector.Vector) {
	tuples := vector.Unwrap(nil, states.(aggregate.Lister).Lists(nil, []uint32{group}).Elems).(*vector.Tuple)
	return tuples.Fields[0], tuples.Fields[1]
}

// eventForm reads records of a time and a mark, which stands for some conditions.
func eventForm(timeWidth, markWidth int, conditions func(mark uint64) uint32) aggregate.RowForm {
	return aggregate.RowForm{
		Types: []*types.Type{types.UInt64, types.UInt32},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			times, marks := readRecords(r, timeWidth, markWidth)
			events := make([]uint32, len(marks))
			for i, mark := range marks {
				events[i] = conditions(mark)
			}
			rows[0].Append(vector.Of(times...))
			rows[1].Append(vector.Of(events...))
		},
		Skip: skipRecords(timeWidth + markWidth),
	}
}

// sequenceForm has a UInt64 of each row's conditions.
func sequenceForm(timeWidth int) aggregate.RowForm {
	form := eventForm(timeWidth, 8, func(mark uint64) uint32 { return uint32(mark) })
	form.Write = func(dst []byte, states aggregate.States, group uint32) []byte {
		times, conditions := listedFields(states, group)
		dst = appendRecordsHead(dst, times.Len() == 0, times.Len())
		for i, time := range vector.Values[uint64](nil, times) {
			dst = wire.Append(wire.AppendWord(dst, time, timeWidth), uint64(vector.At[uint32](conditions, i)))
		}
		return dst
	}
	return form
}

// funnelForm has a record for each step that a row is, the last step first, with the step in a byte.
func funnelForm(timeWidth int) aggregate.RowForm {
	form := eventForm(timeWidth, 1, func(step uint64) uint32 { return uint32(uint64(1) << step >> 1) })
	form.Write = func(dst []byte, states aggregate.States, group uint32) []byte {
		times, conditions := listedFields(states, group)
		var events []event
		for i, time := range vector.Values[uint64](nil, times) {
			steps := vector.At[uint32](conditions, i)
			if steps == 0 {
				events = append(events, event{time, 0})
			}
			for ; steps != 0; steps &^= 1 << (bits.Len32(steps) - 1) {
				events = append(events, event{time, bits.Len32(steps)})
			}
		}
		dst = appendRecordsHead(dst, slices.IsSortedFunc(events, compareEvents), len(events))
		for _, e := range events {
			dst = append(wire.AppendWord(dst, e.time, timeWidth), uint8(e.step))
		}
		return dst
	}
	return form
}

func compareEvents(x, y event) int { return cmp.Or(cmp.Compare(x.time, y.time), x.step-y.step) }

// intervalForm has the start and end of each interval that is not empty. Its casts are between
// the arguments' type and that of the points in memory, which holds all their values.
func intervalForm(t, point *types.Type, widen, narrow cast.Func) aggregate.RowForm {
	width := t.Width()
	return aggregate.RowForm{
		Types: []*types.Type{point, point},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			starts, ends := readRecords(r, width, width)
			for i, words := range [][]uint64{starts, ends} {
				points, err := widen(nil, aggregate.FromBits(nil, t.Storage(), words))
				if r.Fail(err); err == nil {
					rows[i].Append(points)
				}
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			x, y := listedFields(states, group)
			var records []byte
			x, _ = narrow(nil, x)
			y, _ = narrow(nil, y)
			ends := [2][]uint64{aggregate.BitsOf(nil, x), aggregate.BitsOf(nil, y)}
			for i := range x.Len() {
				if order := vector.Compare(x, i, y, i, vector.NullsHigh); order != 0 {
					start := min(max(order, 0), 1)
					records = wire.AppendWord(wire.AppendWord(records, ends[start][i], width), ends[1-start][i], width)
				}
			}
			return append(appendRecordsHead(dst, false, len(records)/(2*width)), records...)
		},
		Skip: skipRecords(2 * width),
	}
}
