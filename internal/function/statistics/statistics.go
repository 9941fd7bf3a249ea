// Package statistics holds the scalar functions of statistics and finance.
package statistics

import (
	"errors"

	"github.com/mergetree/mergetree/internal/function"
)

type binder = func(*function.Binding) (*function.Impl, error)

func define(names string, least, most int, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{least, most}, Bind: bind}
}

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Statistics and finance", Defs: []function.Def{
		define("arrayROCAUC arrayAUC", 2, 4, bindROC, "The area under the ROC curve of scores and labels."),
		define("arrayAUCPR arrayPRAUC", 2, 3, bindPrecisionRecall, "The area under the precision-recall curve of scores and labels."),
		define("arrayNormalizedGini", 2, 2, bindGini, "The Gini coefficients of predictions and of the labels themselves, and their ratio."),
		define("arrayAutocorrelation", 1, 2, bindAutocorrelation, "How an array correlates with itself at each lag from 0."),
		define("seriesOutliersDetectTukey", 1, 4, bindTukey, "How far each element lies beyond Tukey's fences."),
		define("proportionsZTest", 6, 6, bindProportions, "The z-test of two proportions: statistic, p-value and confidence interval."),
		define("minSampleSizeContinuous minSampleSizeContinous", 5, 5, bindContinuousSample, "The size of each group that an A/B test of means needs."),
		define("minSampleSizeConversion", 4, 4, bindConversionSample, "The size of each group that an A/B test of rates needs."),
		define("financialNetPresentValue", 2, 3, bindPresentValue, "The present value of cash flows, one for each period."),
		define("financialNetPresentValueExtended", 3, 4, bindDatedPresentValue, "The present value of cash flows on given dates."),
		define("financialInternalRateOfReturn", 1, 2, bindReturn, "The rate at which financialNetPresentValue is 0."),
		define("financialInternalRateOfReturnExtended", 2, 4, bindDatedReturn, "The rate at which financialNetPresentValueExtended is 0."),
	}}
}

var errLengths = errors.New("the arrays must have the same length")
