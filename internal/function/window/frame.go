package window

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/wide"
	"github.com/mergetree/mergetree/parse"
)

// A frame is a Frame that has been checked.
type frame struct {
	unit       parse.FrameUnit
	start, end edge
}

// An edge is one end of a frame.
type edge struct {
	kind   parse.BoundKind
	offset int64 // negative for Preceding
}

func (e edge) hasOffset() bool { return e.kind == parse.Preceding || e.kind == parse.Following }

var (
	defaultFrame   = frame{parse.RangeFrame, edge{kind: parse.UnboundedPreceding}, edge{kind: parse.CurrentRow}}
	wholePartition = frame{parse.RangeFrame, edge{kind: parse.UnboundedPreceding}, edge{kind: parse.UnboundedFollowing}}
)

// frameOf returns a call's frame, or the fallback if it states none.
func frameOf(call Call, fallback frame) (f frame, err error) {
	if call.Frame == nil {
		return fallback, nil
	}
	if f.unit = call.Frame.Unit; f.unit == parse.GroupsFrame {
		return f, errs.Unsupported("a GROUPS frame")
	}
	if f.start, err = edgeOf(call.Frame.Start); err != nil {
		return f, err
	}
	if f.end, err = edgeOf(call.Frame.End); err != nil {
		return f, err
	}
	if f.start.kind == parse.UnboundedFollowing || f.end.kind == parse.UnboundedPreceding ||
		f.start.kind > f.end.kind || f.start.kind == f.end.kind && f.start.offset > f.end.offset {
		return f, errors.New("the window's frame ends before it starts")
	}
	if f.unit == parse.RangeFrame && (f.start.hasOffset() || f.end.hasOffset()) {
		return f, checkRangeKey(call.OrderBy, max(f.start.offset, -f.start.offset, f.end.offset, -f.end.offset))
	}
	return f, nil
}

func edgeOf(bound Bound) (edge, error) {
	e := edge{kind: bound.Kind}
	if !e.hasOffset() {
		return e, nil
	}
	offset, ok := constantInteger(bound.Offset)
	if !ok || offset < 0 || offset >= math.MaxInt32 {
		return e, errors.New("the offset of a window's frame must be a constant 32-bit integer that is not negative")
	}
	if e.offset = offset; e.kind == parse.Preceding {
		e.offset = -offset
	}
	return e, nil
}

func constantInteger(arg function.Arg) (int64, bool) {
	if arg.Const == nil || !arg.Type.Bare().IsInteger() || vector.IsNull(arg.Const, 0) {
		return 0, false
	}
	value, _ := vector.SplitNulls(nil, arg.Const)
	return integerAt(value, 0)
}

// integerAt returns a row of a vector of integers, if it fits.
func integerAt(v vector.Vector, row int) (int64, bool) {
	switch v, row = vector.Locate(v, row); v := v.(type) {
	case *vector.Fixed[uint8]:
		return int64(v.Values[row]), true
	case *vector.Fixed[uint16]:
		return int64(v.Values[row]), true
	case *vector.Fixed[uint32]:
		return int64(v.Values[row]), true
	case *vector.Fixed[uint64]:
		return int64(v.Values[row]), v.Values[row] <= math.MaxInt64
	case *vector.Fixed[int8]:
		return int64(v.Values[row]), true
	case *vector.Fixed[int16]:
		return int64(v.Values[row]), true
	case *vector.Fixed[int32]:
		return int64(v.Values[row]), true
	case *vector.Fixed[int64]:
		return v.Values[row], true
	}
	return 0, false
}

func checkRangeKey(orderBy []*types.Type, offset int64) error {
	if len(orderBy) != 1 {
		return errors.New("a RANGE frame with an offset needs exactly one ORDER BY key")
	}
	t := orderBy[0].Bare()
	storage := t.Storage()
	if storage == nil || t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64 ||
		t.Kind == types.KindUUID || t.Kind == types.KindIPv6 {
		return errs.Unsupported("a RANGE frame with an offset over %s", t)
	}
	size := 8 * storage.Width()
	if storage.IsSigned() {
		size--
	}
	if storage.IsInteger() && bits.Len64(uint64(offset)) > size {
		return fmt.Errorf("the offset %d of a window's frame does not fit %s", offset, t)
	}
	return nil
}

// frames returns where the frame of each row in hand starts and ends. It is called once for those rows.
func (c *cursor) frames(a *vector.Arena) (starts, ends []uint32) {
	first, last := c.limits(a, c.block.Partitions)
	starts, ends = c.edges(a, c.frame.start, 0, first, last), c.edges(a, c.frame.end, 1, first, last)
	return starts, ends
}

// edges returns one end of the frames, given those of the partitions. past is 1 for the end, which
// lies past the row that the edge names, and 0 for the start.
func (c *cursor) edges(a *vector.Arena, e edge, past int, first, last []uint32) []uint32 {
	switch {
	case e.kind == parse.UnboundedPreceding:
		return first
	case e.kind == parse.UnboundedFollowing:
		return last
	case c.frame.unit == parse.RowsFrame:
		edges := vector.Alloc[uint32](a, c.rows())
		for i := range edges {
			edges[i] = uint32(min(max(int64(c.from+i+past)+e.offset, int64(first[i])), int64(last[i])))
		}
		return edges
	}
	peers := c.block.peerGroups()
	edges := vector.Gather(a, peers[past:], c.runs(a, peers))
	if e.kind == parse.CurrentRow {
		return edges
	}
	// A row whose key is NULL or NaN has no distance from others, and keeps the edge of its peers.
	key, direction := newRangeKey(c.block.OrderBy[0]), int64(1)
	if c.block.Descending {
		direction = -1
	}
	at := c.reached[past]
	for i := range edges {
		row := c.from + i
		if key.isMissing(row) {
			continue
		}
		for at = max(at, first[i]); at < last[i]; at++ {
			if key.isMissing(int(at)) {
				if int(at) > row {
					break
				}
			} else if key.compare(int(at), row, e.offset*direction)*int(direction) >= past {
				break
			}
		}
		edges[i] = at
	}
	c.reached[past] = at
	return edges
}

// A rangeKey is the column that a RANGE frame measures.
type rangeKey struct {
	isMissing func(row int) bool
	// compare orders the key of row i against that of row j plus an offset.
	compare func(i, j int, offset int64) int
}

func newRangeKey(column vector.Vector) (key rangeKey) {
	values, nulls := vector.SplitNulls(nil, column)
	switch v := values.(type) {
	case *vector.Fixed[uint8]:
		key = integerKey(v.Values)
	case *vector.Fixed[uint16]:
		key = integerKey(v.Values)
	case *vector.Fixed[uint32]:
		key = integerKey(v.Values)
	case *vector.Fixed[uint64]:
		key = integerKey(v.Values)
	case *vector.Fixed[int8]:
		key = integerKey(v.Values)
	case *vector.Fixed[int16]:
		key = integerKey(v.Values)
	case *vector.Fixed[int32]:
		key = integerKey(v.Values)
	case *vector.Fixed[int64]:
		key = integerKey(v.Values)
	case *vector.Fixed[float32]:
		key = floatKey(v.Values)
	case *vector.Fixed[float64]:
		key = floatKey(v.Values)
	case *vector.Fixed[wide.Uint128]:
		key = wideKey(v.Values)
	case *vector.Fixed[wide.Int128]:
		key = wideKey(v.Values)
	case *vector.Fixed[wide.Uint256]:
		key = wideKey(v.Values)
	case *vector.Fixed[wide.Int256]:
		key = wideKey(v.Values)
	}
	if isNaN := key.isMissing; nulls != nil {
		key.isMissing = func(row int) bool { return nulls[row] != 0 || isNaN(row) }
	}
	return key
}

func never(int) bool { return false }

func integerKey[T vector.Integer](values []T) rangeKey {
	return rangeKey{never, func(i, j int, offset int64) int {
		target := values[j] + T(offset)
		if wrapped := cmp.Compare(target, values[j]) != cmp.Compare(offset, 0); wrapped {
			return cmp.Compare(0, offset)
		}
		return cmp.Compare(values[i], target)
	}}
}

func wideKey[T wide.Integer](values []T) rangeKey {
	return rangeKey{never, func(i, j int, offset int64) int {
		target := wide.Add(values[j], wide.FromInt64[T](offset))
		if wrapped := wide.Compare(target, values[j]) != cmp.Compare(offset, 0); wrapped {
			return cmp.Compare(0, offset)
		}
		return wide.Compare(values[i], target)
	}}
}

func floatKey[T vector.Float](values []T) rangeKey {
	return rangeKey{
		func(row int) bool { return math.IsNaN(float64(values[row])) },
		func(i, j int, offset int64) int { return cmp.Compare(values[i], values[j]+T(offset)) },
	}
}
