// Package collect holds the aggregate functions that keep a group's values: lists, sets, samples and their frequencies.
package collect

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def { return slices.Concat(listDefs(), frequencyDefs()) }

func listDefs() []aggregate.Def {
	return []aggregate.Def{
		{
			Names: "groupArray array_agg", AnyCaseNames: "array_agg", Args: aggregate.One, Params: aggregate.UpToOne, Bind: bindGroupArray,
			Doc: "Collects the values, or the first N, into an array.",
		},
		{
			Names: "groupArrayLast", Args: aggregate.One, Params: aggregate.One, Bind: bindGroupArrayLast,
			Doc: "Collects the last N values into an array.",
		},
		{
			Names: "groupArraySorted", Args: aggregate.One, Params: aggregate.One, Bind: bindGroupArraySorted,
			Doc: "Collects the N least values into a sorted array.",
		},
		{
			Names: "groupArraySample", Args: aggregate.One, Params: aggregate.Arity{1, 2}, Bind: bindSample,
			Doc: "Collects N values, chosen at random or by a seed, into an array.",
		},
		{
			Names: "groupArrayInsertAt", Args: aggregate.Two, Params: aggregate.Arity{0, 2}, Bind: bindInsertAt,
			Doc: "Collects the values into an array, each at the position in the second argument.",
		},
		{
			Names: "groupUniqArray", Args: aggregate.One, Params: aggregate.UpToOne, Bind: bindGroupUniqArray,
			Doc: "Collects the distinct values, or N of them, into an array.",
		},
		{
			Names: "groupArrayIntersect", Args: aggregate.One, Bind: bindIntersect,
			Doc: "Returns the elements that all arrays have.",
		},
		{
			Names: "groupArrayMovingSum", Args: aggregate.One, Params: aggregate.UpToOne, Bind: bindMoving(false),
			Doc: "Returns, for each row, the sum of the last N values.",
		},
		{
			Names: "groupArrayMovingAvg", Args: aggregate.One, Params: aggregate.UpToOne, Bind: bindMoving(true),
			Doc: "Returns, for each row, the sum of the last N values divided by N.",
		},
		{
			Names: "groupConcat group_concat string_agg", AnyCaseNames: "group_concat string_agg",
			Args: aggregate.Arity{1, 2}, Params: aggregate.Arity{0, 2}, Bind: bindConcat,
			Doc: "Joins the values, or the first N, with a delimiter.",
		},
	}
}

// A ListRule says which values a group keeps, and what is made of them.
type ListRule struct {
	Item  *types.Type // a Tuple if there are several arguments
	Limit int
	// choose returns those of a group's items that are kept. If it is nil, the first ones are.
	choose func(values vector.Vector, items []uint32) []uint32
	// Finish makes the results from the lists, whose values it must not change. If it is nil, they are the results.
	Finish func(a *vector.Arena, lists *vector.Array) vector.Vector
}

func (rule ListRule) newStates(account *memory.Account) *valueLists {
	return &valueLists{ListRule: &rule, Grouping: aggregate.Grouping{Account: account}, values: vector.NewIn(account, rule.Item), pruneAt: LeastPruned}
}

func (rule ListRule) Returning(t *types.Type) *aggregate.Func {
	return &aggregate.Func{Type: t, New: func(account *memory.Account) aggregate.States { return rule.newStates(account) }}
}

// valueLists holds the values of all groups in one vector.
type valueLists struct {
	*ListRule
	aggregate.Grouping
	values  vector.Builder
	pruneAt int // the number of values at which to drop those that choose does not keep
}

// LeastPruned is the number of items below which dropping the unused ones does not pay.
const LeastPruned = 1 << 12

func (s *valueLists) Bytes() int { return s.ItemBytes() + s.values.Bytes() }

func (s *valueLists) Resize(groups int) {
	if s.ResizeGroups(groups); groups == 0 {
		s.values.Reset()
	}
}

func (s *valueLists) Add(in *aggregate.Input) error {
	if s.choose == nil && s.Limit < aggregate.Unlimited {
		rows := vector.Alloc[uint32](in.Arena, in.Rows)[:0]
		for i := range in.Rows {
			if group := in.Group(i); int(s.Counts[group]) < s.Limit {
				s.AddItems([]uint32{group})
				rows = append(rows, uint32(i))
			}
		}
		s.values.AppendRows(in.Joined(), rows)
		return nil
	}
	s.AddItems(in.EachGroup())
	if s.values.Append(in.Joined()); s.choose != nil && s.values.Len() >= s.pruneAt {
		s.prune(in.Arena)
	}
	return nil
}

func (s *valueLists) prune(a *vector.Arena) {
	defer a.Rewind(a.Mark())
	groups, kept := len(s.Counts), vector.NewIn(s.Account, s.Item)
	offsets, items := s.chosen(a, vector.Sequence(a, groups))
	kept.AppendRows(s.values, items)
	s.values.Free()
	s.values = kept
	s.ResizeGroups(0)
	s.ResizeGroups(groups)
	s.AddItems(vector.Owners(a, offsets))
	s.pruneAt = max(LeastPruned, 2*s.values.Len(), groups)
}

func (s *valueLists) Lists(a *vector.Arena, groups []uint32) *vector.Array {
	if len(s.Counts) == 1 && len(groups) == 1 && s.choose == nil {
		return vector.ArrayOf(s.values)
	}
	offsets, items := s.chosen(a, groups)
	return &vector.Array{Offsets: offsets, Elems: s.values.Take(a, items)}
}

// chosen is items without those that the rule does not keep.
func (s *valueLists) chosen(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets, items = s.Items(a, groups)
	if s.choose != nil {
		chosen := items[:0]
		for i, list := range aggregate.Spans(slices.Clone(offsets), items) {
			chosen = append(chosen, s.choose(s.values, list)...)
			offsets[i+1] = len(chosen)
		}
		items = chosen
	}
	return offsets, items
}

func (s *valueLists) Merge(into []uint32, other aggregate.States, from []uint32) error {
	a := aggregate.NewScratch(s.Account)
	defer a.Close()
	theirs := other.(aggregate.Lister).Lists(a, from)
	if len(s.Counts) == 1 {
		into = nil // which spares a group for each value
	}
	return aggregate.AddAny(s, (&aggregate.Input{Arena: a, Groups: into}).Elements(theirs.Offsets, theirs.Elems))
}

func (s *valueLists) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	if s.Finish == nil {
		return s.Lists(a, groups), nil
	}
	return s.Finish(a, s.Lists(a, groups)), nil
}

func bindGroupArray(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	return b.StoredAsItems(ListRule{Item: t, Limit: b.CountParam(0, aggregate.Unlimited, 1, aggregate.Unlimited)}.Returning(types.Array(t)), false)
}

func bindGroupArraySorted(b *aggregate.Binding) *aggregate.Func {
	t, limit := b.Args[0], b.CountParam(0, 0, 1, aggregate.Unlimited)
	b.Require(aggregate.IsOrdered(t))
	f := ListRule{Item: t, choose: func(values vector.Vector, items []uint32) []uint32 {
		compare := aggregate.ItemOrder(values)
		if t.IsFloat() { // here alone NaN comes first
			compare = func(i, j uint32) int { return vector.Compare(values, int(i), values, int(j), vector.NullsLow) }
		}
		return leastRows(items, limit, compare)
	}}.Returning(types.Array(t))
	if t.Storage() != nil {
		return b.StoredAs(f, aggregate.ListForm(t, wire.Binary(t)))
	}
	return b.StoredAs(f, aggregate.ListForm(t, wire.Present(t)))
}

// leastRows returns, sorted, at most limit of the given rows, which it reorders. Most
// rows of a long list cost one comparison with the greatest that is kept so far.
func leastRows(rows []uint32, limit int, compare func(i, j uint32) int) []uint32 {
	kept := rows[:min(limit, len(rows))]
	slices.SortFunc(kept, compare)
	for _, row := range rows[len(kept):] {
		if compare(row, kept[limit-1]) >= 0 {
			continue
		}
		if kept = append(kept, row); len(kept)/2 > limit {
			slices.SortFunc(kept, compare)
			kept = kept[:limit]
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:min(limit, len(kept))]
}

// bindGroupArrayLast keeps ClickHouse's order, which is that of a ring: value k is at k modulo N.
func bindGroupArrayLast(b *aggregate.Binding) *aggregate.Func {
	t, limit := b.Args[0], b.CountParam(0, 0, 1, aggregate.Unlimited)
	rule := ListRule{Item: t, choose: func(_ vector.Vector, items []uint32) []uint32 {
		return items[max(0, len(items)-limit):]
	}}
	rotate := func(a *vector.Arena, last, counts vector.Vector) vector.Vector {
		lists := last.(*vector.Array)
		order := vector.Alloc[uint32](a, lists.Elems.Len())
		for i, ring := range aggregate.Spans(lists.Offsets, order) {
			for k := range ring {
				ring[(vector.At[uint64](counts, i)+uint64(k))%uint64(len(ring))] = uint32(lists.Offsets[i] + k)
			}
		}
		return &vector.Array{Offsets: lists.Offsets, Elems: lists.Elems.Take(a, order)}
	}
	f := &aggregate.Func{Type: types.Array(t), New: func(account *memory.Account) aggregate.States {
		return &aggregate.Pair{First: rule.newStates(account), Second: &aggregate.Counts{Account: account}, Combine: rotate}
	}}
	if !wire.IsPackable(t) {
		return f
	}
	return b.StoredAs(f, ringForm(t))
}

// ringForm stores a list, and a UInt64 of the values seen. As in ClickHouse, merging adds the list as it lies.
func ringForm(t *types.Type) aggregate.RowForm {
	item := wire.Item(t, false)
	return aggregate.RowForm{
		Types: []*types.Type{t},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			item.ReadList(r, rows[0])
			r.Word(8)
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			ring, _ := states.Results(nil, []uint32{group})
			return wire.Append(item.AppendList(dst, ring.(*vector.Array).Elems), states.(*aggregate.Pair).Second.(*aggregate.Counts).Rows[group])
		},
		Skip: aggregate.SkipBoth(item.SkipList, aggregate.SkipBytes(8)),
	}
}

func bindMoving(average bool) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		width := b.CountParam(0, 0, 1, aggregate.Unlimited)
		if !b.Require(b.Args[0].IsNumber()) {
			return nil
		}
		sum := aggregate.SumType(b.Args[0])
		if average && sum.Kind != types.KindDecimal {
			sum = types.Float64
		}
		b.Convert(0, sum)
		f := ListRule{Item: sum, Limit: aggregate.Unlimited, Finish: func(a *vector.Arena, lists *vector.Array) vector.Vector {
			lists.Elems = a.Clone(sum, lists.Elems)
			moveAll(lists, width, average)
			return lists
		}}.Returning(types.Array(sum))
		if width > 0 || sum.Width() > 8 { // ClickHouse leaves the width out of the state's type
			return f
		}
		return b.StoredAs(f, runningSumsForm(sum))
	}
}

// runningSumsForm stores a count and the sum up to each value, in a type of 8 bytes.
func runningSumsForm(sum *types.Type) aggregate.RowForm {
	item := wire.Binary(sum)
	return aggregate.RowForm{
		Types: []*types.Type{sum}, Skip: item.SkipList,
		Read: func(r *wire.Reader, rows []vector.Builder) {
			if n := r.Count(8); sum.IsFloat() {
				rows[0].Append(vector.Of(differences(wire.ReadAll[float64](r, n))...))
			} else {
				rows[0].Append(aggregate.FromBits(nil, sum, differences(wire.ReadAll[uint64](r, n))))
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			sums := vector.ArrayOf(vector.Clone(sum, states.(aggregate.Lister).Lists(nil, []uint32{group}).Elems))
			moveAll(sums, 0, false)
			return item.AppendList(dst, sums.Elems)
		},
	}
}

// differences undoes running sums, in place.
func differences[T uint64 | float64](sums []T) []T {
	for i := len(sums) - 1; i > 0; i-- {
		sums[i] -= sums[i-1]
	}
	return sums
}

func moveAll(lists *vector.Array, width int, average bool) {
	switch v := lists.Elems.(type) {
	case *vector.Fixed[uint64]:
		moveNative(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[int64]:
		moveNative(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[float64]:
		moveNative(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[wide.Int128]:
		moveWide(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[wide.Uint128]:
		moveWide(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[wide.Int256]:
		moveWide(lists.Offsets, v.Values, width, average)
	case *vector.Fixed[wide.Uint256]:
		moveWide(lists.Offsets, v.Values, width, average)
	}
}

func moveNative[T vector.Native](offsets []int, values []T, width int, average bool) {
	move(offsets, values, width, func(x, y T) T { return x + y }, func(x, y T, n int) T {
		if average {
			return (x - y) / T(n)
		}
		return x - y
	})
}

func moveWide[T wide.Integer](offsets []int, values []T, width int, average bool) {
	move(offsets, values, width, wide.Add[T], func(x, y T, n int) T {
		if x = wide.Sub(x, y); average {
			x, _ = wide.DivMod(x, wide.FromInt64[T](int64(n)))
		}
		return x
	})
}

// move replaces each value with a result of the running sums at the two ends of its window.
// A width of 0 stands for the whole list.
func move[T vector.Scalar](offsets []int, values []T, width int, add func(x, y T) T, result func(end, start T, width int) T) {
	for _, list := range aggregate.Spans(offsets, values) {
		for i := 1; i < len(list); i++ {
			list[i] = add(list[i-1], list[i])
		}
		width := cmp.Or(width, len(list))
		for i := range slices.Backward(list) {
			var start T
			if i >= width {
				start = list[i-width]
			}
			list[i] = result(list[i], start, width)
		}
	}
}

// bindConcat takes the delimiter from a parameter, or else from the second argument.
func bindConcat(b *aggregate.Binding) *aggregate.Func {
	var delimiter []byte
	if len(b.Params) > 0 {
		delimiter = []byte(b.StringParam(0))
	}
	b.Require(len(b.Args) == 1 || b.Args[1].IsString())
	b.Convert(0, types.String)
	rule := ListRule{Item: types.String, Limit: b.CountParam(1, aggregate.Unlimited, 1, aggregate.Unlimited)}
	if len(b.Args) == 2 {
		rule.Item = types.Tuple(types.String, types.String)
	}
	rule.Finish = func(a *vector.Arena, lists *vector.Array) vector.Vector {
		values, delimiters := lists.Elems, vector.Vector(vector.Repeat(vector.OfStrings(string(delimiter)), lists.Elems.Len()))
		if both, ok := values.(*vector.Tuple); ok {
			values, delimiters = both.Fields[0], both.Fields[1]
		}
		joined := vector.NewStrings(a, lists.Len(), joinedSize(values, delimiters))
		for list := range lists.Len() {
			for i := lists.Offsets[list]; i < lists.Offsets[list+1]; i++ {
				if i > lists.Offsets[list] {
					joined.Data = append(joined.Data, vector.StringAt(delimiters, i)...)
				}
				joined.Data = append(joined.Data, vector.StringAt(values, i)...)
			}
			joined.EndRow()
		}
		return joined
	}
	if len(b.Params) == 2 || len(b.Args) == 2 {
		return rule.Returning(types.String)
	}
	return b.StoredAs(rule.Returning(types.String), aggregate.RowForm{
		Types: []*types.Type{types.String},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			if joined := r.Items(1); len(joined) > 0 {
				rows[0].(*vector.Strings).Add(joined)
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			joined, _ := states.Results(nil, []uint32{group})
			return wire.AppendString(dst, vector.StringAt(joined, 0))
		},
		Skip: wire.Binary(types.String).Skip,
	})
}

// joinedSize returns the bytes of all values and their delimiters.
func joinedSize(values, delimiters vector.Vector) (size int) {
	for i := range values.Len() {
		size += len(vector.StringAt(values, i)) + len(vector.StringAt(delimiters, i))
	}
	return size
}
