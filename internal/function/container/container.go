// Package container holds the functions of arrays, maps and tuples.
//
// Most work out the positions of the elements that they want and take them all at once,
// so they serve every element type alike.
package container

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

type binder = func(*function.Binding) (*function.Impl, error)

const (
	many  = function.Many
	total = function.Total
	// asGiven hands a function its arguments with their NULLs and LowCardinality.
	asGiven = function.OwnNulls | function.OwnLowCardinality
)

func define(names string, least, most int, flags function.Flags, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{least, most}, Flags: flags, Bind: bind}
}

// Family returns the functions of arrays, maps and tuples.
func Family() function.Family {
	return function.Family{Name: "Arrays, maps and tuples", Defs: slices.Concat(
		buildingFunctions(), accessFunctions(), searchFunctions(), reshapingFunctions(), setFunctions(),
		rankedFunctions(), lambdaFunctions(), totallingFunctions(), distanceFunctions(), similarityFunctions(),
		mapFunctions(), mapSumFunctions(), tupleFunctions(), selectionFunctions(), nestingFunctions(),
	)}
}

// elemOf returns the type of the elements of argument i, which must be an array.
func elemOf(b *function.Binding, i int) *types.Type {
	if !b.Require(b.Type(i).Kind == types.KindArray) {
		return types.Nothing
	}
	return b.Type(i).Elem()
}

// elemsOf returns elemOf for each argument.
func elemsOf(b *function.Binding) []*types.Type {
	elems := make([]*types.Type, len(b.Args))
	for i := range elems {
		elems[i] = elemOf(b, i)
	}
	return elems
}

// commonOf returns the common type of several, which is never a Variant made up for them.
func commonOf(b *function.Binding, list ...*types.Type) *types.Type {
	common, err := types.Common(list...)
	if !b.Require(err == nil) {
		return list[0]
	}
	return common
}

// unifyArrays casts all arguments to one type of array, and returns the type of its elements.
func unifyArrays(b *function.Binding) *types.Type {
	common := commonOf(b, elemsOf(b)...)
	for i := range b.Args {
		b.Cast(i, types.Array(common))
	}
	return common
}
