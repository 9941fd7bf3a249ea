package aggregate

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func listDefs() []Def {
	return []Def{
		{
			Names: "groupArray array_agg", anyCase: "array_agg", args: one, params: upToOne, bind: bindGroupArray,
			Doc: "Collects the values, or the first N, into an array.",
		},
		{
			Names: "groupArrayLast", args: one, params: one, bind: bindGroupArrayLast,
			Doc: "Collects the last N values into an array.",
		},
		{
			Names: "groupArraySorted", args: one, params: one, bind: bindGroupArraySorted,
			Doc: "Collects the N least values into a sorted array.",
		},
		{
			Names: "groupArraySample", args: one, params: arity{1, 2}, bind: bindSample,
			Doc: "Collects N values, chosen at random or by a seed, into an array.",
		},
		{
			Names: "groupArrayInsertAt", args: two, params: arity{0, 2}, bind: bindInsertAt,
			Doc: "Collects the values into an array, each at the position in the second argument.",
		},
		{
			Names: "groupUniqArray", args: one, params: upToOne, bind: bindGroupUniqArray,
			Doc: "Collects the distinct values, or N of them, into an array.",
		},
		{
			Names: "groupArrayIntersect", args: one, bind: bindIntersect,
			Doc: "Returns the elements that all arrays have.",
		},
		{
			Names: "groupArrayMovingSum", args: one, params: upToOne, bind: bindMoving(false),
			Doc: "Returns, for each row, the sum of the last N values.",
		},
		{
			Names: "groupArrayMovingAvg", args: one, params: upToOne, bind: bindMoving(true),
			Doc: "Returns, for each row, the sum of the last N values divided by N.",
		},
		{
			Names: "groupConcat group_concat string_agg", anyCase: "group_concat string_agg",
			args: arity{1, 2}, params: arity{0, 2}, bind: bindConcat,
			Doc: "Joins the values, or the first N, with a delimiter.",
		},
	}
}

// A listRule says which values a group keeps, and what is made of them.
type listRule struct {
	item  *types.Type // a Tuple if there are several arguments
	limit int
	// choose returns those of a group's items that are kept. If it is nil, the first ones are.
	choose func(values vector.Vector, items []uint32) []uint32
	// finish makes the results from the lists, whose values it must not change. If it is nil, they are the results.
	finish func(a *vector.Arena, lists *vector.Array) vector.Vector
}

func (rule listRule) newStates(account *memory.Account) *valueLists {
	return &valueLists{listRule: &rule, grouping: grouping{account: account}, values: vector.NewIn(account, rule.item), pruneAt: leastPruned}
}

func (rule listRule) returning(t *types.Type) *Func {
	return &Func{Type: t, New: func(account *memory.Account) States { return rule.newStates(account) }}
}

// valueLists holds the values of all groups in one vector.
type valueLists struct {
	*listRule
	grouping
	values  vector.Builder
	pruneAt int // the number of values at which to drop those that choose does not keep
}

const leastPruned = 1 << 12

func (s *valueLists) Bytes() int { return s.bytes() + s.values.Bytes() }

func (s *valueLists) Resize(groups int) {
	if s.resize(groups); groups == 0 {
		s.values.Reset()
	}
}

func (s *valueLists) Add(in *Input) error {
	if s.choose == nil && s.limit < unlimited {
		rows := vector.Alloc[uint32](in.Arena, in.Rows)[:0]
		for i := range in.Rows {
			if group := in.group(i); int(s.counts[group]) < s.limit {
				s.add([]uint32{group})
				rows = append(rows, uint32(i))
			}
		}
		s.values.AppendRows(in.joined(), rows)
		return nil
	}
	s.add(in.groups())
	if s.values.Append(in.joined()); s.choose != nil && s.values.Len() >= s.pruneAt {
		s.prune(in.Arena)
	}
	return nil
}

func (s *valueLists) prune(a *vector.Arena) {
	defer a.Rewind(a.Mark())
	groups, kept := len(s.counts), vector.NewIn(s.account, s.item)
	offsets, items := s.chosen(a, vector.Sequence(a, groups))
	kept.AppendRows(s.values, items)
	s.values.Free()
	s.values = kept
	s.resize(0)
	s.resize(groups)
	s.add(vector.Owners(a, offsets))
	s.pruneAt = max(leastPruned, 2*s.values.Len(), groups)
}

func (s *valueLists) lists(a *vector.Arena, groups []uint32) *vector.Array {
	if len(s.counts) == 1 && len(groups) == 1 && s.choose == nil {
		return vector.ArrayOf(s.values)
	}
	offsets, items := s.chosen(a, groups)
	return &vector.Array{Offsets: offsets, Elems: s.values.Take(a, items)}
}

// chosen is items without those that the rule does not keep.
func (s *valueLists) chosen(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets, items = s.items(a, groups)
	if s.choose != nil {
		chosen := items[:0]
		for i, list := range spans(slices.Clone(offsets), items) {
			chosen = append(chosen, s.choose(s.values, list)...)
			offsets[i+1] = len(chosen)
		}
		items = chosen
	}
	return offsets, items
}

func (s *valueLists) Merge(into []uint32, other States, from []uint32) error {
	a := newScratch(s.account)
	defer a.Close()
	theirs := other.(lister).lists(a, from)
	if len(s.counts) == 1 {
		into = nil // which spares a group for each value
	}
	return addAny(s, (&Input{Arena: a, Groups: into}).elements(theirs.Offsets, theirs.Elems))
}

func (s *valueLists) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	if s.finish == nil {
		return s.lists(a, groups), nil
	}
	return s.finish(a, s.lists(a, groups)), nil
}

// storedAsItems gives f, whose states are a lister of its argument, the form of ClickHouse's lists or sets.
func (b *binding) storedAsItems(f *Func, inSet bool) *Func {
	if t := b.args[0]; wire.IsPackable(t) {
		return b.storedAs(f, listForm(t, wire.Item(t, inSet)))
	}
	return f
}

func bindGroupArray(b *binding) *Func {
	t := b.args[0]
	return b.storedAsItems(listRule{item: t, limit: b.countParam(0, unlimited, 1, unlimited)}.returning(types.Array(t)), false)
}

func bindGroupArraySorted(b *binding) *Func {
	t, limit := b.args[0], b.countParam(0, 0, 1, unlimited)
	b.require(isOrdered(t))
	f := listRule{item: t, choose: func(values vector.Vector, items []uint32) []uint32 {
		compare := itemOrder(values)
		if t.IsFloat() { // here alone NaN comes first
			compare = func(i, j uint32) int { return vector.Compare(values, int(i), values, int(j), vector.NullsLow) }
		}
		return leastRows(items, limit, compare)
	}}.returning(types.Array(t))
	if t.Storage() != nil {
		return b.storedAs(f, listForm(t, wire.Binary(t)))
	}
	return b.storedAs(f, listForm(t, wire.Present(t)))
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
func bindGroupArrayLast(b *binding) *Func {
	t, limit := b.args[0], b.countParam(0, 0, 1, unlimited)
	rule := listRule{item: t, choose: func(_ vector.Vector, items []uint32) []uint32 {
		return items[max(0, len(items)-limit):]
	}}
	rotate := func(a *vector.Arena, last, counts vector.Vector) vector.Vector {
		lists := last.(*vector.Array)
		order := vector.Alloc[uint32](a, lists.Elems.Len())
		for i, ring := range spans(lists.Offsets, order) {
			for k := range ring {
				ring[(vector.At[uint64](counts, i)+uint64(k))%uint64(len(ring))] = uint32(lists.Offsets[i] + k)
			}
		}
		return &vector.Array{Offsets: lists.Offsets, Elems: lists.Elems.Take(a, order)}
	}
	f := &Func{Type: types.Array(t), New: func(account *memory.Account) States {
		return &pair{rule.newStates(account), &counts{account: account}, rotate}
	}}
	if !wire.IsPackable(t) {
		return f
	}
	return b.storedAs(f, ringForm(t))
}

// ringForm stores a list, and a UInt64 of the values seen. As in ClickHouse, merging adds the list as it lies.
func ringForm(t *types.Type) rowForm {
	item := wire.Item(t, false)
	return rowForm{
		types: []*types.Type{t},
		read: func(r *wire.Reader, rows []vector.Builder) {
			item.ReadList(r, rows[0])
			r.Word(8)
		},
		write: func(dst []byte, states States, group uint32) []byte {
			ring, _ := states.Results(nil, []uint32{group})
			return wire.Append(item.AppendList(dst, ring.(*vector.Array).Elems), states.(*pair).second.(*counts).rows[group])
		},
		skip: skipBoth(item.SkipList, skipBytes(8)),
	}
}

func bindMoving(average bool) func(*binding) *Func {
	return func(b *binding) *Func {
		width := b.countParam(0, 0, 1, unlimited)
		if !b.require(b.args[0].IsNumber()) {
			return nil
		}
		sum := sumType(b.args[0])
		if average && sum.Kind != types.KindDecimal {
			sum = types.Float64
		}
		b.convert(0, sum)
		f := listRule{item: sum, limit: unlimited, finish: func(a *vector.Arena, lists *vector.Array) vector.Vector {
			lists.Elems = a.Clone(sum, lists.Elems)
			moveAll(lists, width, average)
			return lists
		}}.returning(types.Array(sum))
		if width > 0 || sum.Width() > 8 { // ClickHouse leaves the width out of the state's type
			return f
		}
		return b.storedAs(f, runningSumsForm(sum))
	}
}

// runningSumsForm stores a count and the sum up to each value, in a type of 8 bytes.
func runningSumsForm(sum *types.Type) rowForm {
	item := wire.Binary(sum)
	return rowForm{
		types: []*types.Type{sum}, skip: item.SkipList,
		read: func(r *wire.Reader, rows []vector.Builder) {
			if n := r.Count(8); sum.IsFloat() {
				rows[0].Append(vector.Of(differences(wire.ReadAll[float64](r, n))...))
			} else {
				rows[0].Append(fromBits(nil, sum, differences(wire.ReadAll[uint64](r, n))))
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			sums := vector.ArrayOf(vector.Clone(sum, states.(lister).lists(nil, []uint32{group}).Elems))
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
	for _, list := range spans(offsets, values) {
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
func bindConcat(b *binding) *Func {
	var delimiter []byte
	if len(b.params) > 0 {
		delimiter = []byte(b.stringParam(0))
	}
	b.require(len(b.args) == 1 || b.args[1].IsString())
	b.convert(0, types.String)
	rule := listRule{item: types.String, limit: b.countParam(1, unlimited, 1, unlimited)}
	if len(b.args) == 2 {
		rule.item = types.Tuple(types.String, types.String)
	}
	rule.finish = func(a *vector.Arena, lists *vector.Array) vector.Vector {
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
	if len(b.params) == 2 || len(b.args) == 2 {
		return rule.returning(types.String)
	}
	return b.storedAs(rule.returning(types.String), rowForm{
		types: []*types.Type{types.String},
		read: func(r *wire.Reader, rows []vector.Builder) {
			if joined := r.Items(1); len(joined) > 0 {
				rows[0].(*vector.Strings).Add(joined)
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			joined, _ := states.Results(nil, []uint32{group})
			return wire.AppendString(dst, vector.StringAt(joined, 0))
		},
		skip: wire.Binary(types.String).Skip,
	})
}

// joinedSize returns the bytes of all values and their delimiters.
func joinedSize(values, delimiters vector.Vector) (size int) {
	for i := range values.Len() {
		size += len(vector.StringAt(values, i)) + len(vector.StringAt(delimiters, i))
	}
	return size
}
