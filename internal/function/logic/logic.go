// Package logic holds the logical operators, the conditionals and the functions of NULL.
// Skipping the branches that a row does not take is the work of package expr.
package logic

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Family returns the logical and conditional functions.
func Family() function.Family {
	const (
		many  = function.Many
		plain = function.OwnNulls | function.OwnLowCardinality
		sql   = function.OwnNulls | function.AnyCase
	)
	def := func(names string, least, most int, flags function.Flags, bind func(*function.Binding) (*function.Impl, error), doc string) function.Def {
		return function.Def{Names: names, Doc: doc, Arity: function.Arity{least, most}, Flags: flags, Bind: bind}
	}
	return function.Family{Name: "Logic and conditions", Defs: []function.Def{
		def("and", 2, many, plain|function.Total, bindAnd, "False if any argument is, else NULL if any is, else true."),
		def("or", 2, many, plain|function.Total, bindOr, "True if any argument is, else NULL if any is, else false."),
		def("xor", 2, many, function.OwnLowCardinality|function.Total, bindXor, "Whether an odd number of arguments is true."),
		def("not", 1, 1, function.AnyCase|function.Total, bindNot, "Whether a number is zero."),
		def("firstNonDefault", 1, many, function.OwnNulls|function.Total, bindFirstNonDefault, "The first argument that is not the default of its own type."),
		def("if", 3, 3, plain|function.AnyCase|function.Total, bindBranches, "The second argument if the first is true, else the third."),
		def("multiIf caseWithoutExpression caseWithoutExpr", 3, many, plain|function.Total, bindBranches, "The value after the first true condition, else the last argument."),
		def("caseWithExpression caseWithExpr", 4, many, function.OwnNulls, bindCase, "CASE x WHEN a THEN b ... ELSE c END."),
		def("transform", 3, 4, function.OwnNulls|function.Total, bindTransform, "Replaces the values in one constant array with those in another."),
		def("isNull", 1, 1, plain|function.AnyCase|function.Total, bindNullTest(true), "Whether a value is NULL."),
		def("isNotNull", 1, 1, plain|function.Total, bindNullTest(false), "Whether a value is not NULL."),
		def("isNullable", 1, 1, plain|function.Total, bindIsNullable, "Whether a value's type is Nullable."),
		def("isZeroOrNull", 1, 1, function.OwnNulls|function.Total, bindIsZeroOrNull, "Whether a number is zero or NULL."),
		def("coalesce", 0, many, sql, bindCoalesce, "The first argument that is not NULL."),
		def("ifNull", 2, 2, sql, bindCoalesce, "The first argument, or the second if that is NULL."),
		def("nullIf", 2, 2, sql, bindNullIf, "NULL if the arguments are equal, else the first."),
		def("assumeNotNull", 1, 1, function.OwnNulls|function.Total, bindAssumeNotNull, "A value without Nullable; arbitrary for NULL."),
		def("toNullable", 1, 1, function.OwnNulls|function.Total, bindToNullable, "A value as Nullable."),
		def("greatest", 1, many, sql|function.Total, bindExtreme(true), "The greatest argument that is not NULL."),
		def("least", 1, many, sql|function.Total, bindExtreme(false), "The least argument that is not NULL."),
		def("clamp", 3, 3, 0, bindClamp, "A value, kept between a least and a greatest one."),
	}}
}

func isCondition(t *types.Type) bool {
	return t.Bare().IsNative() || t.Bare().Kind == types.KindNothing
}

// truthType checks the arguments of a logical operator and returns the type of its result.
func truthType(b *function.Binding) *types.Type {
	result, nullable := types.UInt8, false
	for _, t := range b.Types() {
		b.Require(isCondition(t))
		if nullable = nullable || t.IsNullable(); t.Kind == types.KindBool {
			result = types.Bool
		}
	}
	if nullable {
		return types.Nullable(result)
	}
	return result
}

func bindAnd(b *function.Binding) (*function.Impl, error) {
	return connective(b, 1, simd.And), nil
}

func bindOr(b *function.Binding) (*function.Impl, error) {
	return connective(b, 0, simd.Or), nil
}

// connective combines the arguments with NULL read as false, and again with NULL read as true.
// The result is NULL where the two differ.
func connective(b *function.Binding, neutral uint8, combine func(dst, x, y []uint8)) *function.Impl {
	result := truthType(b)
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		a := in.Arena
		surely := vector.Fill(a, neutral, in.Rows)
		if !result.IsNullable() {
			for _, arg := range in.Args {
				combine(surely, surely, vector.Mask(a, arg))
			}
			return vector.Of(surely...), nil
		}
		possibly, either := vector.Fill(a, neutral, in.Rows), function.Results[uint8](in)
		for _, arg := range in.Args {
			truth := vector.Mask(a, arg)
			combine(surely, surely, truth)
			if _, nulls := vector.SplitNulls(a, arg); nulls != nil {
				simd.Or(either, truth, nulls)
				truth = either
			}
			combine(possibly, possibly, truth)
		}
		simd.AndNot(possibly, possibly, surely)
		return &vector.Nullable{Nulls: possibly, Values: vector.Of(surely...)}, nil
	}}
}

func bindXor(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: truthType(b), Kernel: func(in *function.Input) (vector.Vector, error) {
		odd := vector.Zeros[uint8](in.Arena, in.Rows)
		for _, arg := range in.Args {
			for i, truth := range vector.Mask(in.Arena, arg) {
				odd[i] ^= numeric.Flag(truth != 0)
			}
		}
		return vector.Of(odd...), nil
	}}, nil
}

func bindNot(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: truthType(b), Kernel: notTrue}, nil
}

func notTrue(in *function.Input) (vector.Vector, error) {
	mask := function.Results[uint8](in)
	simd.Not(mask, vector.Mask(in.Arena, in.Args[0]))
	return vector.Of(mask...), nil
}
