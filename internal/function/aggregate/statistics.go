package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/inference"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func statisticDefs() []Def {
	def := func(names string, args, params arity, bind func(*binding) *Func, doc string) Def {
		return Def{Names: names, Doc: doc, args: args, params: params, bind: bind}
	}
	anova := def("analysisOfVariance anova", two, arity{}, bindAnova, "Tests whether numbered groups have one mean.")
	anova.anyCase = anova.Names
	return []Def{
		anova,
		def("studentTTest", two, upToOne, bindTTest(inference.TwoSamples(3), inference.Student), "Tests whether two samples of one variance have one mean."),
		def("welchTTest", two, upToOne, bindTTest(inference.TwoSamples(3), inference.Welch), "Tests whether two samples have one mean."),
		def("studentTTestOneSample", two, upToOne, bindTTest(inference.OneSample(), inference.FromMean), "Tests whether a sample has a given mean."),
		def("meanZTest", two, arity{3, 3}, bindZTest, "Tests whether two samples of known variances have one mean."),
		def("mannWhitneyUTest", two, arity{0, 2}, bindMannWhitney, "Tests whether one of two samples tends to have greater values."),
		def("kolmogorovSmirnovTest", two, arity{0, 2}, bindSmirnov, "Tests whether two samples have one distribution."),
		def("rankCorr", two, arity{}, bindRankCorr, "Returns Spearman's rank correlation."),
		def("simpleLinearRegression", two, arity{}, bindRegression, "Returns the slope and intercept of the line of least squares."),
		def("corrMatrix", several, arity{}, statistic{paired: true, order: 2}.bindMatrix, "Returns corr of each pair of arguments."),
		def("covarPopMatrix", several, arity{}, statistic{paired: true, order: 1}.bindMatrix, "Returns covarPop of each pair of arguments."),
		def("covarSampMatrix", several, arity{}, statistic{paired: true, order: 1, sample: 1}.bindMatrix, "Returns covarSamp of each pair of arguments."),
		def("cramersV", two, arity{}, bindCrossTab((*inference.CrossTab).CramersV), "Returns Cramér's V, a measure of association from 0 to 1."),
		def("cramersVBiasCorrected", two, arity{}, bindCrossTab((*inference.CrossTab).CorrectedV), "Is cramersV with a correction for bias."),
		def("contingency", two, arity{}, bindCrossTab((*inference.CrossTab).Contingency), "Returns Pearson's contingency coefficient."),
		def("theilsU", two, arity{}, bindCrossTab((*inference.CrossTab).TheilsU), "Returns how much of the first argument's entropy the second explains."),
		def("categoricalInformationValue", arity{2, function.Many}, arity{}, bindInformation, "Returns how well each condition predicts the last."),
	}
}

// summing binds a function of a model's sums, of which it keeps as many results as the tuple has fields.
func (b *binding) summing(model *inference.Model, t *types.Type, result func(sums []float64) []float64) *Func {
	b.toFloats(types.Float64, true)
	return summarize(b, summarizer[inference.Sums]{inference.Sums{Model: model}, t, floatRows,
		inFloats(t, func(s *inference.Sums, dst []float64) ([]float64, error) {
			return append(dst, result(s.Values())[:len(t.Elems)]...), nil
		}),
	})
}

func bindRegression(b *binding) *Func {
	return b.summing(inference.Regression(), floatTuple("k", "b"), inference.Line)
}

func (b *binding) confidence(i int) float64 {
	level := b.floatParam(i)
	b.requireParam(level > 0 && level < 1, "the confidence level must lie between 0 and 1")
	return level
}

func testWithInterval(statistic string) *types.Type {
	return floatTuple(statistic, "p_value", "confidence_interval_low", "confidence_interval_high")
}

func bindTTest(model *inference.Model, compare func(sums []float64) inference.Difference) func(*binding) *Func {
	return func(b *binding) *Func {
		t, confidence := floatTuple("t_statistic", "p_value"), 0.0
		if len(b.params) > 0 {
			t, confidence = testWithInterval("t_statistic"), b.confidence(0)
		}
		return b.summing(model, t, func(sums []float64) []float64 { return compare(sums).Test(confidence) })
	}
}

func bindZTest(b *binding) *Func {
	first, second, confidence := b.floatParam(0), b.floatParam(1), b.confidence(2)
	b.requireParam(first >= 0 && second >= 0, "a variance cannot be negative")
	return b.summing(inference.TwoSamples(2), testWithInterval("z_statistic"), func(sums []float64) []float64 {
		return inference.ZTest(sums, first, second, confidence)
	})
}

func bindAnova(b *binding) *Func {
	b.require(b.args[0].IsNumber() && b.args[1].IsUnsigned() && b.args[1].IsNative())
	b.convert(0, types.Float64)
	b.convert(1, types.UInt64)
	t := floatTuple("f_statistic", "p_value")
	return summarize(b, summarizer[inference.Classes]{
		result: t, results: inFloats(t, (*inference.Classes).AppendTest),
		rows: func(in *Input) (sketch.Rows, error) {
			rows, _ := weightedRows(in)
			return rows, inference.CheckClasses(rows.Words)
		},
	})
}

func (b *binding) sampling(paired bool, t *types.Type, result func(s *inference.Samples, dst []float64) ([]float64, error)) *Func {
	return summarize(b, summarizer[inference.Samples]{inference.Samples{Paired: paired}, t, floatRows, inFloats(t, result)})
}

func bindRankCorr(b *binding) *Func {
	b.toFloats(types.Float64, true)
	return b.sampling(true, types.Float64, func(s *inference.Samples, dst []float64) ([]float64, error) { return append(dst, s.Spearman()), nil })
}

// alternative checks the arguments of a test of two samples, and returns its first parameter.
func (b *binding) alternative() inference.Alternative {
	if b.toFloats(types.Float64, true); len(b.params) == 0 {
		return inference.TwoSided
	}
	named := inference.Alternative(b.stringParam(0))
	b.requireParam(named == inference.TwoSided || named == inference.Less || named == inference.Greater,
		"the alternative must be 'two-sided', 'less' or 'greater'")
	return named
}

func bindMannWhitney(b *binding) *Func {
	alternative, continuity := b.alternative(), b.countParam(1, 1, 0, unlimited) != 0
	return b.sampling(false, floatTuple("u_statistic", "p_value"), func(s *inference.Samples, dst []float64) ([]float64, error) {
		u, p, err := s.MannWhitney(alternative, continuity)
		return append(dst, u, p), err
	})
}

func bindSmirnov(b *binding) *Func {
	alternative, method := b.alternative(), "auto"
	if len(b.params) == 2 {
		method = b.stringParam(1)
	}
	b.requireParam(slices.Contains([]string{"auto", "exact", "asymp", "asymptotic"}, method), "the method must be 'auto', 'exact' or 'asymptotic'")
	return b.sampling(false, floatTuple("d_statistic", "p_value"), func(s *inference.Samples, dst []float64) ([]float64, error) {
		distance, p, err := s.KolmogorovSmirnov(alternative, method)
		return append(dst, distance, p), err
	})
}

func columnRows(in *Input) (rows sketch.Rows, err error) {
	for _, arg := range in.Args {
		rows.Columns = append(rows.Columns, toFloats(in.Arena, arg))
	}
	return rows, nil
}

func (s statistic) bindMatrix(b *binding) *Func {
	b.toFloats(types.Float64, false)
	n, each := len(b.args), &moments[float64]{statistic: s}
	cells := inFloats(types.Float64, func(pairs *inference.Sums, dst []float64) ([]float64, error) {
		sums := pairs.Values()
		for cell := range n * n {
			i, j := max(cell/n, cell%n), min(cell/n, cell%n)
			dst = append(dst, each.result(sums[(i*(i+1)/2+j)*s.width():]))
		}
		return dst, nil
	})
	f := summarize(b, summarizer[inference.Sums]{inference.Sums{Model: inference.Pairs(n, s.width())}, types.Float64, columnRows, cells})
	return inArrays(inArrays(f, n), n)
}

func bindCrossTab(measure func(*inference.CrossTab) float64) func(*binding) *Func {
	return func(b *binding) *Func {
		first, second := digestOf(types.Tuple(b.args[0])), digestOf(types.Tuple(b.args[1]))
		hashes := func(in *Input, arg int, hash digest) []uint64 {
			return hash(in.Arena, &vector.Tuple{Fields: []vector.Vector{vector.Unwrap(in.Arena, in.Args[arg])}, Rows: in.Rows})
		}
		f := summarize(b, summarizer[inference.CrossTab]{
			result: types.Float64,
			rows: func(in *Input) (sketch.Rows, error) {
				return sketch.Rows{Words: hashes(in, 0, first), Extra: hashes(in, 1, second)}, nil
			},
			results: inFloats(types.Float64, func(t *inference.CrossTab, dst []float64) ([]float64, error) { return append(dst, measure(t)), nil }),
		})
		if !wire.IsContiguous(b.args[0]) || !wire.IsContiguous(b.args[1]) {
			f.skip = nil
		}
		return f
	}
}

func bindInformation(b *binding) *Func {
	b.requireConditions(b.args)
	t := types.Array(types.Float64)
	return summarize(b, summarizer[inference.Categories]{inference.Categories{Columns: len(b.args)}, t, columnRows, inFloats(t, (*inference.Categories).AppendValues)})
}
