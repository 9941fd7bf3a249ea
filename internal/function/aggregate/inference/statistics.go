package inference

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def { return slices.Concat(statisticDefs(), momentDefs()) }

func statisticDefs() []aggregate.Def {
	def := func(names string, args, params aggregate.Arity, bind func(*aggregate.Binding) *aggregate.Func, doc string) aggregate.Def {
		return aggregate.Def{Names: names, Doc: doc, Args: args, Params: params, Bind: bind}
	}
	anova := def("analysisOfVariance anova", aggregate.Two, aggregate.Arity{}, bindAnova, "Tests whether numbered groups have one mean.")
	anova.AnyCaseNames = anova.Names
	return []aggregate.Def{
		anova,
		def("studentTTest", aggregate.Two, aggregate.UpToOne, bindTTest(TwoSamples(3), Student), "Tests whether two samples of one variance have one mean."),
		def("welchTTest", aggregate.Two, aggregate.UpToOne, bindTTest(TwoSamples(3), Welch), "Tests whether two samples have one mean."),
		def("studentTTestOneSample", aggregate.Two, aggregate.UpToOne, bindTTest(OneSample(), FromMean), "Tests whether a sample has a given mean."),
		def("meanZTest", aggregate.Two, aggregate.Arity{3, 3}, bindZTest, "Tests whether two samples of known variances have one mean."),
		def("mannWhitneyUTest", aggregate.Two, aggregate.Arity{0, 2}, bindMannWhitney, "Tests whether one of two samples tends to have greater values."),
		def("kolmogorovSmirnovTest", aggregate.Two, aggregate.Arity{0, 2}, bindSmirnov, "Tests whether two samples have one distribution."),
		def("rankCorr", aggregate.Two, aggregate.Arity{}, bindRankCorr, "Returns Spearman's rank correlation."),
		def("simpleLinearRegression", aggregate.Two, aggregate.Arity{}, bindRegression, "Returns the slope and intercept of the line of least squares."),
		def("corrMatrix", aggregate.Several, aggregate.Arity{}, statistic{paired: true, order: 2}.bindMatrix, "Returns corr of each pair of arguments."),
		def("covarPopMatrix", aggregate.Several, aggregate.Arity{}, statistic{paired: true, order: 1}.bindMatrix, "Returns covarPop of each pair of arguments."),
		def("covarSampMatrix", aggregate.Several, aggregate.Arity{}, statistic{paired: true, order: 1, sample: 1}.bindMatrix, "Returns covarSamp of each pair of arguments."),
		def("cramersV", aggregate.Two, aggregate.Arity{}, bindCrossTab((*CrossTab).CramersV), "Returns Cramér's V, a measure of association from 0 to 1."),
		def("cramersVBiasCorrected", aggregate.Two, aggregate.Arity{}, bindCrossTab((*CrossTab).CorrectedV), "Is cramersV with a correction for bias."),
		def("contingency", aggregate.Two, aggregate.Arity{}, bindCrossTab((*CrossTab).Contingency), "Returns Pearson's contingency coefficient."),
		def("theilsU", aggregate.Two, aggregate.Arity{}, bindCrossTab((*CrossTab).TheilsU), "Returns how much of the first argument's entropy the second explains."),
		def("categoricalInformationValue", aggregate.Arity{2, function.Many}, aggregate.Arity{}, bindInformation, "Returns how well each condition predicts the last."),
	}
}

// summing binds a function of a model's sums, of which it keeps as many results as the tuple has fields.
func summing(b *aggregate.Binding, model *Model, t *types.Type, result func(sums []float64) []float64) *aggregate.Func {
	b.RequireFloats(types.Float64, true)
	return aggregate.Summarize(b, aggregate.Summarizer[Sums]{Blank: Sums{Model: model}, Result: t, Rows: aggregate.FloatRows,
		Conclude: aggregate.InFloats(t, func(s *Sums, dst []float64) ([]float64, error) {
			return append(dst, result(s.Values())[:len(t.Elems)]...), nil
		}),
	})
}

func bindRegression(b *aggregate.Binding) *aggregate.Func {
	return summing(b, Regression(), aggregate.FloatTuple("k", "b"), Line)
}

func confidenceOf(b *aggregate.Binding, i int) float64 {
	level := b.FloatParam(i)
	b.RequireParam(level > 0 && level < 1, "the confidence level must lie between 0 and 1")
	return level
}

func testWithInterval(statistic string) *types.Type {
	return aggregate.FloatTuple(statistic, "p_value", "confidence_interval_low", "confidence_interval_high")
}

func bindTTest(model *Model, compare func(sums []float64) Difference) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		t, confidence := aggregate.FloatTuple("t_statistic", "p_value"), 0.0
		if len(b.Params) > 0 {
			t, confidence = testWithInterval("t_statistic"), confidenceOf(b, 0)
		}
		return summing(b, model, t, func(sums []float64) []float64 { return compare(sums).Test(confidence) })
	}
}

func bindZTest(b *aggregate.Binding) *aggregate.Func {
	first, second, confidence := b.FloatParam(0), b.FloatParam(1), confidenceOf(b, 2)
	b.RequireParam(first >= 0 && second >= 0, "a variance cannot be negative")
	return summing(b, TwoSamples(2), testWithInterval("z_statistic"), func(sums []float64) []float64 {
		return ZTest(sums, first, second, confidence)
	})
}

func bindAnova(b *aggregate.Binding) *aggregate.Func {
	b.Require(b.Args[0].IsNumber() && b.Args[1].IsUnsigned() && b.Args[1].IsNative())
	b.Convert(0, types.Float64)
	b.Convert(1, types.UInt64)
	t := aggregate.FloatTuple("f_statistic", "p_value")
	return aggregate.Summarize(b, aggregate.Summarizer[Classes]{
		Result: t, Conclude: aggregate.InFloats(t, (*Classes).AppendTest),
		Rows: func(in *aggregate.Input) (sketch.Rows, error) {
			rows, _ := aggregate.WeightedRows(in)
			return rows, CheckClasses(rows.Words)
		},
	})
}

// Sampling binds a function that keeps all of a group's values, and computes its result from them.
func Sampling(b *aggregate.Binding, paired bool, t *types.Type, result func(s *Samples, dst []float64) ([]float64, error)) *aggregate.Func {
	return aggregate.Summarize(b, aggregate.Summarizer[Samples]{Blank: Samples{Paired: paired}, Result: t, Rows: aggregate.FloatRows, Conclude: aggregate.InFloats(t, result)})
}

func bindRankCorr(b *aggregate.Binding) *aggregate.Func {
	b.RequireFloats(types.Float64, true)
	return Sampling(b, true, types.Float64, func(s *Samples, dst []float64) ([]float64, error) { return append(dst, s.Spearman()), nil })
}

// alternativeOf checks the arguments of a test of two samples, and returns its first parameter.
func alternativeOf(b *aggregate.Binding) Alternative {
	if b.RequireFloats(types.Float64, true); len(b.Params) == 0 {
		return TwoSided
	}
	named := Alternative(b.StringParam(0))
	b.RequireParam(named == TwoSided || named == Less || named == Greater,
		"the alternative must be 'two-sided', 'less' or 'greater'")
	return named
}

func bindMannWhitney(b *aggregate.Binding) *aggregate.Func {
	alternative, continuity := alternativeOf(b), b.CountParam(1, 1, 0, aggregate.Unlimited) != 0
	return Sampling(b, false, aggregate.FloatTuple("u_statistic", "p_value"), func(s *Samples, dst []float64) ([]float64, error) {
		u, p, err := s.MannWhitney(alternative, continuity)
		return append(dst, u, p), err
	})
}

func bindSmirnov(b *aggregate.Binding) *aggregate.Func {
	alternative, method := alternativeOf(b), "auto"
	if len(b.Params) == 2 {
		method = b.StringParam(1)
	}
	b.RequireParam(slices.Contains([]string{"auto", "exact", "asymp", "asymptotic"}, method), "the method must be 'auto', 'exact' or 'asymptotic'")
	return Sampling(b, false, aggregate.FloatTuple("d_statistic", "p_value"), func(s *Samples, dst []float64) ([]float64, error) {
		distance, p, err := s.KolmogorovSmirnov(alternative, method)
		return append(dst, distance, p), err
	})
}

func columnRows(in *aggregate.Input) (rows sketch.Rows, err error) {
	for _, arg := range in.Args {
		rows.Columns = append(rows.Columns, aggregate.ToFloats(in.Arena, arg))
	}
	return rows, nil
}

func (s statistic) bindMatrix(b *aggregate.Binding) *aggregate.Func {
	b.RequireFloats(types.Float64, false)
	n, each := len(b.Args), &moments[float64]{statistic: s}
	cells := aggregate.InFloats(types.Float64, func(pairs *Sums, dst []float64) ([]float64, error) {
		sums := pairs.Values()
		for cell := range n * n {
			i, j := max(cell/n, cell%n), min(cell/n, cell%n)
			dst = append(dst, each.result(sums[(i*(i+1)/2+j)*s.width():]))
		}
		return dst, nil
	})
	f := aggregate.Summarize(b, aggregate.Summarizer[Sums]{Blank: Sums{Model: Pairs(n, s.width())}, Result: types.Float64, Rows: columnRows, Conclude: cells})
	return aggregate.InArrays(aggregate.InArrays(f, n), n)
}

func bindCrossTab(measure func(*CrossTab) float64) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		first, second := aggregate.DigestOf(types.Tuple(b.Args[0])), aggregate.DigestOf(types.Tuple(b.Args[1]))
		hashes := func(in *aggregate.Input, arg int, hash aggregate.Digest) []uint64 {
			return hash(in.Arena, &vector.Tuple{Fields: []vector.Vector{vector.Unwrap(in.Arena, in.Args[arg])}, Rows: in.Rows})
		}
		f := aggregate.Summarize(b, aggregate.Summarizer[CrossTab]{
			Result: types.Float64,
			Rows: func(in *aggregate.Input) (sketch.Rows, error) {
				return sketch.Rows{Words: hashes(in, 0, first), Extra: hashes(in, 1, second)}, nil
			},
			Conclude: aggregate.InFloats(types.Float64, func(t *CrossTab, dst []float64) ([]float64, error) { return append(dst, measure(t)), nil }),
		})
		if !wire.IsContiguous(b.Args[0]) || !wire.IsContiguous(b.Args[1]) {
			f.Skip = nil
		}
		return f
	}
}

func bindInformation(b *aggregate.Binding) *aggregate.Func {
	b.RequireConditions(b.Args)
	t := types.Array(types.Float64)
	return aggregate.Summarize(b, aggregate.Summarizer[Categories]{Blank: Categories{Columns: len(b.Args)}, Result: t, Rows: columnRows, Conclude: aggregate.InFloats(t, (*Categories).AppendValues)})
}
