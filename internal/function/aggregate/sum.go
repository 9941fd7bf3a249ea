package aggregate

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func sumDefs() []Def {
	return []Def{
		{Names: "sum", AnyCaseNames: "sum", Doc: "Adds up numbers.", Args: One, Bind: bindSum},
		{Names: "sumWithOverflow", Doc: "Adds up numbers in their own type.", Args: One, Bind: bindSumWithOverflow},
		{Names: "sumKahan", Doc: "Adds up numbers, making up for rounding errors.", Args: One, Bind: bindSumKahan},
	}
}

// SumType returns the type in which numbers are added up.
func SumType(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.KindDecimal:
		return types.Decimal(types.MaxPrecision(max(t.Width(), 16)), t.Scale)
	case t.IsFloat():
		return types.Float64
	}
	return types.Integer(t.Storage().IsSigned(), max(t.Width(), 8))
}

func bindSum(b *Binding) *Func {
	t := b.Args[0]
	if !b.Require(t.IsNumber() || t.IsEnum()) {
		return nil
	}
	return sumIn(SumType(t), t)
}

func bindSumWithOverflow(b *Binding) *Func {
	t := b.Args[0]
	if !b.Require(t.IsNumber() || t.IsEnum()) {
		return nil
	}
	if t.Kind == types.KindBool || t.IsEnum() {
		return sumIn(t.Storage(), t)
	}
	return sumIn(t.Plain(), t)
}

// sumIn returns the function that adds up values in a type that is at least as wide.
// The stored form is the sum.
func sumIn(sum, values *types.Type) *Func {
	return &Func{Type: sum, New: newSums(sum.Storage(), values.Storage()), Cumulative: true, Skip: SkipBytes(sum.Storage().Width())}
}

// SkipBytes returns the Skip of states that have a fixed size.
func SkipBytes(n int) func(*wire.Reader) { return func(r *wire.Reader) { r.Bytes(n) } }

func newSums(sum, values *types.Type) func(*memory.Account) States {
	if sum.Width() > 8 {
		return newWideSums(sum, values)
	}
	switch values.Kind {
	case types.KindUInt8:
		return integerSums[uint8, uint64](sum)
	case types.KindUInt16:
		return integerSums[uint16, uint64](sum)
	case types.KindUInt32:
		return integerSums[uint32, uint64](sum)
	case types.KindUInt64:
		return integerSums[uint64, uint64](sum)
	case types.KindInt8:
		return integerSums[int8, int64](sum)
	case types.KindInt16:
		return integerSums[int16, int64](sum)
	case types.KindInt32:
		return integerSums[int32, int64](sum)
	case types.KindInt64:
		return integerSums[int64, int64](sum)
	case types.KindFloat64:
		return func(account *memory.Account) States {
			return &sums[float64]{account: account, add: addFloats[float64, float64]}
		}
	}
	if sum.Kind == types.KindFloat32 {
		return func(account *memory.Account) States {
			return &sums[float32]{account: account, add: addFloats[float32, float32]}
		}
	}
	return func(account *memory.Account) States {
		return &sums[float64]{account: account, add: addFloats[float32, float64]}
	}
}

func integerSums[T, S vector.Integer](sum *types.Type) func(*memory.Account) States {
	if sum.Width() < 8 {
		return func(account *memory.Account) States { return &sums[T]{account: account, add: addIntegers[T, T]} }
	}
	return func(account *memory.Account) States { return &sums[S]{account: account, add: addIntegers[T, S]} }
}

// sums is the sum of each group.
type sums[S vector.Native] struct {
	account *memory.Account
	totals  []S
	add     func(totals []S, in *Input)
}

func (s *sums[S]) Resize(groups int) { s.totals = memory.Resized(s.account, s.totals, groups) }
func (s *sums[S]) Bytes() int        { return view.Size[S]() * cap(s.totals) }

func (s *sums[S]) Add(in *Input) error {
	s.add(s.totals, in)
	return nil
}

func (s *sums[S]) Merge(into []uint32, other States, from []uint32) error {
	mergeSums(s.totals, into, other.(*sums[S]).totals, from)
	return nil
}

func mergeSums[S vector.Native](totals []S, into []uint32, others []S, from []uint32) {
	for i, group := range into {
		totals[group] += others[from[i]]
	}
}

func (s *sums[S]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Of(vector.Gather(a, s.totals, groups)...), nil
}

func (s *sums[S]) AppendState(dst []byte, group uint32) []byte {
	return wire.Append(dst, s.totals[group:group+1]...)
}

func (s *sums[S]) MergeState(r *wire.Reader, group uint32) { s.totals[group] += wire.Read[S](r) }

func addIntegers[T, S vector.Integer](totals []S, in *Input) {
	if in.Groups != nil {
		values := vector.Values[T](in.Arena, in.Args[0])
		switch {
		case in.Runs != nil:
			for run := range in.Runs {
				from, to := in.Run(run)
				totals[in.Groups[from]] += S(simd.Sum(values[from:to]))
			}
		case len(totals) <= fewGroups && in.Rows >= lanes*fewGroups:
			addFew(totals, in.Groups, values)
		default:
			addGrouped(totals, in.Groups, values)
		}
		return
	}
	switch v := in.Args[0].(type) {
	case *vector.Const:
		totals[0] += S(uint64(vector.At[T](v, 0)) * uint64(v.Rows))
	case *vector.Dict:
		var total S
		entries := v.Values.(*vector.Fixed[T]).Values
		if v.Sparse != nil {
			total = S(simd.Sum(entries[1:]) + uint64(entries[0])*uint64(len(v.Codes)-len(v.Sparse)))
		} else {
			for _, code := range v.Codes {
				total += S(entries[code])
			}
		}
		totals[0] += total
	default:
		totals[0] += S(simd.Sum(vector.Values[T](in.Arena, v)))
	}
}

func addGrouped[T, S vector.Native](totals []S, groups []uint32, values []T) {
	for i, value := range values[:len(groups)] {
		totals[groups[i]] += S(value)
	}
}

func addFew[T, S vector.Integer](totals []S, groups []uint32, values []T) {
	var partial [fewGroups][lanes]S
	whole := len(groups) - len(groups)%lanes
	for i := 0; i < whole; i += lanes {
		g, v := groups[i:i+lanes:i+lanes], values[i:i+lanes:i+lanes]
		partial[g[0]%fewGroups][0] += S(v[0])
		partial[g[1]%fewGroups][1] += S(v[1])
		partial[g[2]%fewGroups][2] += S(v[2])
		partial[g[3]%fewGroups][3] += S(v[3])
	}
	addGrouped(totals, groups[whole:], values[whole:])
	for group := range totals {
		p := &partial[group]
		totals[group] += p[0] + p[1] + p[2] + p[3]
	}
}

// floatLanes is how many partial sums ClickHouse keeps, which decides how a sum is rounded.
const floatLanes = 16

func addFloats[T, S vector.Float](totals []S, in *Input) {
	values := vector.Values[T](in.Arena, in.Args[0])
	if in.Groups != nil {
		addGrouped(totals, in.Groups, values)
		return
	}
	whole := len(values) - len(values)%floatLanes
	for half := 0; half < floatLanes && whole > 0; half += floatLanes / 2 {
		var a, b, c, d, e, f, g, h S
		for i := half; i < whole; i += floatLanes {
			v := values[i : i+8 : i+8]
			a, b, c, d = a+S(v[0]), b+S(v[1]), c+S(v[2]), d+S(v[3])
			e, f, g, h = e+S(v[4]), f+S(v[5]), g+S(v[6]), h+S(v[7])
		}
		totals[0] = totals[0] + a + b + c + d + e + f + g + h
	}
	var rest S
	for _, value := range values[whole:] {
		rest += S(value)
	}
	totals[0] += rest
}

func bindSumKahan(b *Binding) *Func {
	t := b.Args[0]
	if t.Kind == types.KindDecimal {
		return bindSum(b)
	}
	if !b.Require(t.IsNumber() || t.IsEnum()) {
		return nil
	}
	b.Convert(0, types.Float64)
	return &Func{Type: types.Float64, New: func(account *memory.Account) States { return &kahanSums{account: account} }, Skip: SkipBytes(16)}
}

// A kahanSum is a sum and by how much rounding has made it too large. It is stored as these.
type kahanSum struct{ sum, excess float64 }

func (k *kahanSum) add(value float64) {
	value -= k.excess
	sum := k.sum + value
	k.sum, k.excess = sum, sum-k.sum-value
}

func (k *kahanSum) merge(other kahanSum) {
	sum := k.sum + other.sum
	taken := sum - k.sum
	lost := (other.sum - taken) + (k.sum - (sum - taken)) - k.excess - other.excess
	k.sum = sum + lost
	k.excess = k.sum - sum - lost
}

type kahanSums struct {
	account *memory.Account
	sums    []kahanSum
}

func (s *kahanSums) Resize(groups int) { s.sums = memory.Resized(s.account, s.sums, groups) }
func (s *kahanSums) Bytes() int        { return 16 * cap(s.sums) }

func (s *kahanSums) Add(in *Input) error {
	for i, value := range vector.Values[float64](in.Arena, in.Args[0]) {
		s.sums[in.Group(i)].add(value)
	}
	return nil
}

func (s *kahanSums) Merge(into []uint32, other States, from []uint32) error {
	for i, group := range into {
		s.sums[group].merge(other.(*kahanSums).sums[from[i]])
	}
	return nil
}

func (s *kahanSums) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return ResultsOf(a, groups, func(group uint32) float64 { return s.sums[group].sum }), nil
}

func (s *kahanSums) AppendState(dst []byte, group uint32) []byte {
	return wire.Append(dst, s.sums[group].sum, s.sums[group].excess)
}

func (s *kahanSums) MergeState(r *wire.Reader, group uint32) {
	s.sums[group].merge(kahanSum{wire.Read[float64](r), wire.Read[float64](r)})
}
