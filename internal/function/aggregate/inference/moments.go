package inference

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func momentDefs() []aggregate.Def {
	var defs []aggregate.Def
	add := func(names string, s statistic, doc string) {
		name, aliases, _ := strings.Cut(names, " ")
		d := aggregate.Def{Names: names, AnyCaseNames: aliases, Doc: "Returns " + doc + ".", Args: aggregate.One, Bind: s.bind}
		if s.paired {
			d.Args = aggregate.Two
		}
		if name == "corr" {
			d.AnyCaseNames = name
		}
		if defs = append(defs, d); s.order <= 2 {
			defs = append(defs, aggregate.Def{Names: name + "Stable", Doc: "Is " + name + " with smaller rounding errors.", Args: d.Args, Bind: s.bindStable})
		}
	}
	add("varPop VAR_POP", statistic{order: 2}, "the variance of a population")
	add("varSamp VAR_SAMP", statistic{order: 2, sample: 1}, "the variance of a sample")
	add("stddevPop STDDEV_POP STD", statistic{order: 2, root: true}, "the standard deviation of a population")
	add("stddevSamp STDDEV_SAMP STDDEV", statistic{order: 2, sample: 1, root: true}, "the standard deviation of a sample")
	add("skewPop", statistic{order: 3}, "the skewness of a population")
	add("skewSamp", statistic{order: 3, sample: 1}, "the skewness of a sample")
	add("kurtPop", statistic{order: 4}, "the kurtosis of a population")
	add("kurtSamp", statistic{order: 4, sample: 1}, "the kurtosis of a sample")
	add("covarPop COVAR_POP", statistic{paired: true, order: 1}, "the covariance of a population")
	add("covarSamp COVAR_SAMP", statistic{paired: true, order: 1, sample: 1}, "the covariance of a sample")
	add("corr", statistic{paired: true, order: 2}, "Pearson's correlation coefficient")
	return append(defs, aggregate.Def{Names: "avgWeighted", Doc: "Returns the weighted mean.", Args: aggregate.Two, Bind: aggregate.BindWeightedAverage})
}

// A statistic is a function of sums of powers. For one argument these are n, Σx, Σx² and on
// up to the order. For a pair they are n, Σx, Σy, Σxy and, for order 2, Σx² and Σy².
type statistic struct {
	paired bool
	order  int
	sample int // 1 for the estimate from a sample, which divides by n-1
	root   bool
}

func (s statistic) width() int {
	if s.paired {
		return 2 + 2*s.order
	}
	return 1 + s.order
}

func (s statistic) bind(b *aggregate.Binding) *aggregate.Func {
	if b.Args[0].Kind == types.KindFloat32 && b.Args[len(b.Args)-1].Kind == types.KindFloat32 {
		return bindMoments[float32](s, types.Float32)
	}
	b.RequireFloats(types.Float64, !s.paired)
	return bindMoments[float64](s, types.Float64)
}

func bindMoments[T vector.Float](s statistic, t *types.Type) *aggregate.Func {
	return &aggregate.Func{Type: t, Cumulative: true, Skip: aggregate.SkipBytes(s.width() * t.Width()), New: func(account *memory.Account) aggregate.States {
		return &moments[T]{account: account, statistic: s}
	}}
}

// moments holds the sums of a statistic for each group in turn, and is stored as these.
type moments[T vector.Float] struct {
	statistic
	account *memory.Account
	sums    []T
}

func (s *moments[T]) of(group uint32) []T { return s.sums[int(group)*s.width():][:s.width()] }
func (s *moments[T]) Resize(groups int)   { s.sums = memory.Resized(s.account, s.sums, groups*s.width()) }
func (s *moments[T]) Bytes() int          { return view.Size[T]() * cap(s.sums) }

func (s *moments[T]) Add(in *aggregate.Input) error {
	xs := vector.Values[T](in.Arena, in.Args[0])
	switch {
	case s.paired:
		s.addPairs(in, xs, vector.Values[T](in.Arena, in.Args[1]))
	case s.order == 2 && in.Groups == nil:
		n, sum, squares := s.sums[0], s.sums[1], s.sums[2]
		for _, x := range xs {
			n, sum, squares = n+1, sum+x, squares+T(x*x)
		}
		s.sums[0], s.sums[1], s.sums[2] = n, sum, squares
	case s.order == 2:
		sums := s.sums
		for i, group := range in.Groups {
			m, x := (*[3]T)(sums[3*int(group):]), xs[i]
			m[0], m[1], m[2] = m[0]+1, m[1]+x, m[2]+T(x*x)
		}
	default:
		for i, x := range xs {
			m, power := s.of(in.Group(i)), T(1)
			for k := range m {
				m[k], power = m[k]+power, T(power*x)
			}
		}
	}
	return nil
}

func (s *moments[T]) addPairs(in *aggregate.Input, xs, ys []T) {
	if in.Groups == nil { // the sums can stay in registers
		var m [6]T
		copy(m[:], s.of(0))
		n, sumX, sumY, xy, xx, yy := m[0], m[1], m[2], m[3], m[4], m[5]
		for i, y := range ys[:len(xs)] {
			x := xs[i]
			n, sumX, sumY, xy, xx, yy = n+1, sumX+x, sumY+y, xy+T(x*y), xx+T(x*x), yy+T(y*y)
		}
		copy(s.of(0), []T{n, sumX, sumY, xy, xx, yy})
		return
	}
	sums, width := s.sums, s.width()
	for i, group := range in.Groups {
		m, x, y := sums[int(group)*width:][:width], xs[i], ys[i]
		if m[0], m[1], m[2], m[3] = m[0]+1, m[1]+x, m[2]+y, m[3]+T(x*y); len(m) > 5 {
			m[4], m[5] = m[4]+T(x*x), m[5]+T(y*y)
		}
	}
}

func (s *moments[T]) mergeOne(group uint32, sums []T) {
	m := s.of(group)
	for k, sum := range sums {
		m[k] += sum
	}
}

func (s *moments[T]) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		s.mergeOne(group, other.(*moments[T]).of(from[i]))
	}
	return nil
}

func (s *moments[T]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, func(group uint32) T { return s.result(s.of(group)) }), nil
}

func (s *moments[T]) result(m []T) T {
	n, sum := m[0], m[1]
	if n <= T(s.sample) {
		return T(math.NaN())
	}
	if s.paired && s.order == 1 {
		return (m[3] - sum*m[2]/n) / (n - T(s.sample))
	}
	if s.paired {
		spread := func(sum, squares T) T { return T(n*squares) - T(sum*sum) }
		return (T(n*m[3]) - T(sum*m[2])) / T(math.Sqrt(float64(spread(sum, m[4])*spread(m[2], m[5]))))
	}
	variance := max(0, (m[2]-sum*sum/n)/(n-T(s.sample)))
	switch {
	case s.root:
		return T(math.Sqrt(float64(variance)))
	case s.order == 2:
		return variance
	case variance == 0:
		return T(math.NaN())
	case s.order == 3:
		return (m[3] - (3*m[2]-2*sum*sum/n)*sum/n) / n / T(math.Pow(float64(variance), 1.5))
	}
	return (m[4] - (4*m[3]-(6*m[2]-3*sum*sum/n)*sum/n)*sum/n) / n / (variance * variance)
}

func (s *moments[T]) AppendState(dst []byte, group uint32) []byte {
	return wire.Append(dst, s.of(group)...)
}

func (s *moments[T]) MergeState(r *wire.Reader, group uint32) {
	s.mergeOne(group, view.Values[T](r.Bytes(s.width()*view.Size[T]())))
}

func (s statistic) bindStable(b *aggregate.Binding) *aggregate.Func {
	b.RequireFloats(types.Float64, false)
	return &aggregate.Func{
		Type: types.Float64, New: func(account *memory.Account) aggregate.States { return &deviations{account: account, statistic: s} },
		Skip: aggregate.SkipBoth(aggregate.SkipCount, aggregate.SkipBytes(8*len(s.stored(&deviation{})))),
	}
}

// A deviation holds two means and the summed products of the distances from them (Welford, Chan).
type deviation struct{ n, x, y, xx, xy, yy float64 }

func (d *deviation) merge(o deviation) {
	if o.n == 0 {
		return
	}
	share, dx, dy := o.n/(d.n+o.n), o.x-d.x, o.y-d.y
	weight := d.n * share
	*d = deviation{
		n: d.n + o.n, x: d.x + dx*share, y: d.y + dy*share,
		xx: d.xx + o.xx + dx*dx*weight, xy: d.xy + o.xy + dx*dy*weight, yy: d.yy + o.yy + dy*dy*weight,
	}
}

// stored returns the numbers that follow the count in the stored form.
func (s statistic) stored(d *deviation) []*float64 {
	switch {
	case !s.paired:
		return []*float64{&d.x, &d.xy}
	case s.order == 1:
		return []*float64{&d.x, &d.y, &d.xy}
	}
	return []*float64{&d.x, &d.y, &d.xy, &d.xx, &d.yy}
}

type deviations struct {
	statistic
	account *memory.Account
	groups  []deviation
}

func (s *deviations) Resize(groups int) { s.groups = memory.Resized(s.account, s.groups, groups) }
func (s *deviations) Bytes() int        { return 48 * cap(s.groups) }

func (s *deviations) Add(in *aggregate.Input) error {
	ys := vector.Values[float64](in.Arena, in.Args[len(in.Args)-1])
	for i, x := range vector.Values[float64](in.Arena, in.Args[0]) {
		s.groups[in.Group(i)].merge(deviation{n: 1, x: x, y: ys[i]})
	}
	return nil
}

func (s *deviations) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		s.groups[group].merge(other.(*deviations).groups[from[i]])
	}
	return nil
}

func (s *deviations) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, func(group uint32) float64 {
		d, correlation := s.groups[group], s.paired && s.order == 2
		switch {
		case d.n <= float64(s.sample) || correlation && d.n < 2:
			return math.Inf(1)
		case correlation:
			return d.xy / math.Sqrt(d.xx*d.yy)
		case s.root:
			return math.Sqrt(d.xy / (d.n - float64(s.sample)))
		}
		return d.xy / (d.n - float64(s.sample))
	}), nil
}

func (s *deviations) AppendState(dst []byte, group uint32) []byte {
	dst = wire.AppendCount(dst, int(s.groups[group].n))
	for _, number := range s.stored(&s.groups[group]) {
		dst = wire.Append(dst, *number)
	}
	return dst
}

func (s *deviations) MergeState(r *wire.Reader, group uint32) {
	d := deviation{n: float64(r.Varint())}
	for _, number := range s.stored(&d) {
		*number = wire.Read[float64](r)
	}
	if !s.paired {
		d.y = d.x
	}
	s.groups[group].merge(d)
}
