package window

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/parse"
)

// A Def is a window function that is not an aggregate.
type Def struct {
	// Names holds the function's name and then its aliases, with spaces between them. They match in any case.
	Names string
	// Doc is one sentence for the list of functions.
	Doc string

	arity function.Arity
	// whole says that the frame is the partition, and that a query can state no other.
	whole bool
	bind  func(env *function.Env, call Call) (*types.Type, compute, error)
}

// compute is an evaluator that keeps nothing from one run of rows to the next.
type compute func(a *vector.Arena, rows *cursor, args []vector.Vector) (vector.Vector, error)

func (f compute) results(a *vector.Arena, rows *cursor, args []vector.Vector) (vector.Vector, error) {
	return f(a, rows, args)
}

// Defs returns the window functions that are not aggregates.
func Defs() []Def {
	ignored, shifted := function.Arity{0, function.Many}, function.Arity{1, 3}
	return []Def{
		{"row_number", "Numbers the rows of the partition from 1.", ignored, false, plain(types.UInt64, rowNumbers)},
		{"rank", "Returns the row number of the row's first peer.", ignored, false, plain(types.UInt64, ranks)},
		{"denseRank dense_rank", "Numbers the groups of peers from 1.", ignored, false, plain(types.UInt64, denseRanks)},
		{"percentRank percent_rank", "Returns the rank on a scale from 0 to 1.", ignored, true, plain(types.Float64, percentRanks)},
		{"cume_dist", "Returns the share of the rows up to the last peer.", ignored, true, plain(types.Float64, cumulativeShares)},
		{"ntile", "Deals the partition into N buckets of equal size.", function.Arity{1, 1}, true, bindTiles},
		{"lag", "Returns a value from an earlier row of the partition.", shifted, true, bindShift(-1)},
		{"lead", "Returns a value from a later row of the partition.", shifted, true, bindShift(1)},
		{"lagInFrame", "Returns a value from an earlier row of the frame.", shifted, false, bindShift(-1)},
		{"leadInFrame", "Returns a value from a later row of the frame.", shifted, false, bindShift(1)},
		{"nth_value", "Returns a value from row N of the frame.", function.Arity{2, 2}, false, bindNth},
	}
}

// Name returns the function's own name.
func (d *Def) Name() string {
	name, _, _ := strings.Cut(d.Names, " ")
	return name
}

func find(name string) *Def {
	defs := Defs()
	for i := range defs {
		for known := range strings.FieldsSeq(defs[i].Names) {
			if strings.EqualFold(name, known) {
				return &defs[i]
			}
		}
	}
	return nil
}

func (d *Def) resolve(env *function.Env, call Call) (*Func, error) {
	if len(call.Params) > 0 || len(call.Args) < d.arity[0] || len(call.Args) > d.arity[1] {
		return nil, errors.New("wrong number of arguments or parameters")
	}
	if call.Nulls == parse.RespectNulls {
		return nil, errors.New("RESPECT NULLS does not apply")
	}
	fallback := defaultFrame
	if d.whole {
		fallback = wholePartition
	}
	frame, err := frameOf(call, fallback)
	if err != nil {
		return nil, err
	}
	if d.whole && (frame.start != fallback.start || frame.end != fallback.end) {
		return nil, errors.New("the frame can only be the whole partition")
	}
	t, results, err := d.bind(env, call)
	return &Func{Name: d.Name(), Type: t, frame: frame, start: func() evaluator { return results }}, err
}

func plain[T vector.Scalar](t *types.Type, results func(*vector.Arena, *cursor) []T) func(*function.Env, Call) (*types.Type, compute, error) {
	return func(*function.Env, Call) (*types.Type, compute, error) {
		return t, func(a *vector.Arena, rows *cursor, _ []vector.Vector) (vector.Vector, error) {
			return vector.Of(results(a, rows)...), nil
		}, nil
	}
}

func rowNumbers(a *vector.Arena, c *cursor) []uint64 {
	numbers := vector.Alloc[uint64](a, c.rows())
	for i, partition := range c.runs(a, c.block.Partitions) {
		numbers[i] = uint64(c.from+i+1) - uint64(c.block.Partitions[partition])
	}
	return numbers
}

func ranks(a *vector.Arena, c *cursor) []uint64 {
	numbers, peers := vector.Alloc[uint64](a, c.rows()), c.block.peerGroups()
	first, _ := c.limits(a, c.block.Partitions)
	for i, group := range c.runs(a, peers) {
		numbers[i] = uint64(peers[group]-first[i]) + 1
	}
	return numbers
}

func denseRanks(a *vector.Arena, c *cursor) []uint64 {
	numbers, peers := vector.Alloc[uint64](a, c.rows()), c.block.peerGroups()
	first, _ := c.limits(a, c.block.Partitions)
	firstGroup, _ := slices.BinarySearch(peers, first[0])
	for i, group := range c.runs(a, peers) {
		if peers[group] == first[i] {
			firstGroup = int(group)
		}
		numbers[i] = uint64(int(group)-firstGroup) + 1
	}
	return numbers
}

func percentRanks(a *vector.Arena, c *cursor) []float64 {
	shares := vector.Alloc[float64](a, c.rows())
	first, end := c.limits(a, c.block.Partitions)
	for i, rank := range ranks(a, c) {
		shares[i] = float64(rank-1) / float64(max(end[i]-first[i]-1, 1))
	}
	return shares
}

func cumulativeShares(a *vector.Arena, c *cursor) []float64 {
	shares := vector.Alloc[float64](a, c.rows())
	first, end := c.limits(a, c.block.Partitions)
	_, peersEnd := c.limits(a, c.block.peerGroups())
	for i := range shares {
		shares[i] = float64(peersEnd[i]-first[i]) / float64(end[i]-first[i])
	}
	return shares
}

func bindTiles(env *function.Env, call Call) (*types.Type, compute, error) {
	buckets, ok := constantInteger(call.Args[0])
	if !ok || buckets <= 0 || len(call.OrderBy) == 0 {
		return nil, nil, errors.New("it needs a constant number of buckets above zero, and an ORDER BY")
	}
	return plain(types.UInt64, func(a *vector.Arena, c *cursor) []uint64 {
		tiles := vector.Alloc[uint64](a, c.rows())
		first, end := c.limits(a, c.block.Partitions)
		for i := range tiles {
			row, rows := int64(c.from+i)-int64(first[i]), int64(end[i]-first[i])
			size, larger := rows/buckets, rows%buckets // the first buckets take a row more
			if row < larger*(size+1) {
				tiles[i] = uint64(row/(size+1)) + 1
			} else {
				tiles[i] = uint64((row-larger)/size) + 1
			}
		}
		return tiles
	})(env, call)
}

// offsetAt returns the argument that counts rows. It is cut to where sums cannot overflow.
func offsetAt(offsets vector.Vector, row int, least int64) (int64, error) {
	offset, ok := integerAt(offsets, row)
	if !ok || offset < least {
		return 0, fmt.Errorf("the offset of a window function must be from %d to %d", least, int64(math.MaxInt64))
	}
	return min(offset, math.MaxUint32), nil
}

func isOffset(t *types.Type) bool { return t.Plain().IsInteger() && t.Plain().IsNative() }

func bindShift(direction int64) func(*function.Env, Call) (*types.Type, compute, error) {
	return func(env *function.Env, call Call) (*types.Type, compute, error) {
		t := call.Args[0].Type.WithoutLowCardinality()
		if len(call.Args) > 1 && !isOffset(call.Args[1].Type) {
			return nil, nil, function.ErrTypes
		}
		fallbacks, err := fallbacksOf(env, t, call.Args)
		return t, func(a *vector.Arena, c *cursor, args []vector.Vector) (vector.Vector, error) {
			others, err := fallbacks(a, c, args)
			if err != nil {
				return nil, err
			}
			return fetch(a, c, t, args[0], others, func(row int, _, _ uint32) (int64, error) {
				if len(args) == 1 {
					return int64(row) + direction, nil
				}
				offset, err := offsetAt(args[1], row, 0)
				return int64(row) + direction*offset, err
			})
		}, err
	}
}

// zeros differs from a type's default for an enum, where ClickHouse gives the number 0 here.
func zeros(t *types.Type, rows int) vector.Vector {
	zero := vector.New(t)
	zero.AppendZeros(1)
	return vector.Repeat(zero, rows)
}

// holds reports whether the values of another type need no wider one than t. A decimal's precision does not count.
func holds(t, other *types.Type) bool {
	common, err := types.Common(t.Plain(), other.Plain())
	if err != nil || common.IsNullable() != t.IsNullable() {
		return false
	}
	t, common = t.Bare(), common.Bare()
	return common.Equal(t) || t.Kind == types.KindDecimal && common.Kind == t.Kind && common.Scale == t.Scale && common.Width() == t.Width()
}

// fallbacksOf returns what gives the results of rows that have no row to look at: a third argument, or the default.
func fallbacksOf(env *function.Env, t *types.Type, args []function.Arg) (compute, error) {
	if len(args) < 3 {
		return func(_ *vector.Arena, c *cursor, _ []vector.Vector) (vector.Vector, error) {
			return zeros(t, c.rows()), nil
		}, nil
	}
	if !holds(t, args[2].Type) {
		return nil, fmt.Errorf("a default of type %s does not fit %s", args[2].Type, t)
	}
	convert, err := cast.New(args[2].Type, t, cast.Plain, env.Settings.SessionZone)
	return func(a *vector.Arena, c *cursor, args []vector.Vector) (vector.Vector, error) {
		return convert(a, args[2].Slice(a, c.from, c.to))
	}, err
}

func bindNth(_ *function.Env, call Call) (*types.Type, compute, error) {
	if !isOffset(call.Args[1].Type) {
		return nil, nil, function.ErrTypes
	}
	t := call.Args[0].Type.WithoutLowCardinality()
	return t, func(a *vector.Arena, c *cursor, args []vector.Vector) (vector.Vector, error) {
		return fetch(a, c, t, args[0], zeros(t, c.rows()), func(row int, start, _ uint32) (int64, error) {
			n, err := offsetAt(args[1], row, 1)
			return int64(start) + n - 1, err
		})
	}, nil
}

// frameEnd computes first_value or last_value where no row is skipped.
func frameEnd(t *types.Type, last bool) compute {
	return func(a *vector.Arena, c *cursor, args []vector.Vector) (vector.Vector, error) {
		return fetch(a, c, t, args[0], vector.Repeat(vector.Default(t), c.rows()), func(_ int, start, end uint32) (int64, error) {
			if last {
				return int64(end) - 1, nil
			}
			return int64(start), nil
		})
	}
}

// fetch returns, for each row in hand, the value in the row that target names, or its
// fallback if that is outside its frame.
func fetch(a *vector.Arena, c *cursor, t *types.Type, values, fallbacks vector.Vector,
	target func(row int, start, end uint32) (int64, error),
) (vector.Vector, error) {
	starts, ends := c.frames(a)
	sources, outside := vector.Alloc[uint32](a, c.rows()), vector.Alloc[uint32](a, c.rows())[:0]
	for i := range sources {
		source, err := target(c.from+i, starts[i], ends[i])
		if err != nil {
			return nil, err
		}
		if source < int64(starts[i]) || source >= int64(ends[i]) {
			source, outside = int64(c.from+i), append(outside, uint32(i))
		}
		sources[i] = uint32(source)
	}
	if len(outside) == 0 {
		return values.Take(a, sources), nil
	}
	both, order := a.New(t), vector.Sequence(a, len(sources))
	both.AppendRows(values, sources)
	both.AppendRows(fallbacks, outside)
	for k, i := range outside {
		order[i] = uint32(len(sources) + k)
	}
	return both.Take(a, order), nil
}
