// Package str holds the functions that join, cut, pad and compare strings.
package str

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function"
)

// Family returns the string functions.
func Family() function.Family {
	return function.Family{Name: "Strings", Defs: slices.Concat(caseDefs(), concatDefs(), substringDefs(), trimDefs(), padDefs(), characterDefs(), distanceDefs(),
		orderDefs(), byteDefs(), []function.Def{printf})}
}
