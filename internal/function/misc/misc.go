// Package misc holds functions about the query and its session, random numbers, and numbers
// formatted for people.
package misc

import (
	"errors"
	"maps"
	"math/big"
	"os"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Version is the release of ClickHouse whose answers mergetree gives.
const Version = "26.7.2.1"

type binder = func(*function.Binding) (*function.Impl, error)

func define(names string, least, most int, flags function.Flags, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{least, most}, Flags: flags, Bind: bind}
}

// untouched hands a function its arguments exactly as they are.
const untouched = function.OwnNulls | function.OwnLowCardinality | function.Total

// Family returns the miscellaneous functions.
func Family() function.Family {
	const anyCase = function.AnyCase
	return function.Family{Name: "Miscellaneous", Defs: slices.Concat([]function.Def{
		define("materialize", 1, 1, untouched|function.Volatile, bindMaterialize, "A value that is not a constant."),
		define("identity", 1, 1, untouched, bindIdentity, "Its argument."),
		define("ignore", 0, function.Many, untouched, flag(0), "0, whatever the arguments."),
		define("indexHint", 0, function.Many, untouched, flag(1), "1, whatever the arguments."),
		define("isConstant", 1, 1, untouched, bindIsConstant, "Whether the argument is a constant."),
		define("throwIf", 1, 2, 0, bindThrowIf, "0, or an error with the given message if the condition holds."),
		define("version", 0, 0, anyCase, constantText(func(*function.Binding) string { return Version }), "The matching version of ClickHouse."),
		define("currentDatabase DATABASE SCHEMA current_database", 0, 0, anyCase,
			constantText(func(b *function.Binding) string { return b.Database }), "The session's database."),
		define("currentUser user current_user", 0, 0, anyCase, constantText(func(*function.Binding) string { return "default" }), "The word default, as there are no users."),
		define("hostName hostname", 0, 0, 0, bindHostName, "The name of this machine."),
		define("getMacro", 1, 1, 0, bindGetMacro, "The value of a macro in the server's recorded configuration."),
		getSubcolumn,
		define("errorCodeToName", 1, 1, function.OwnLowCardinality|function.Total, bindErrorName, "The name of one of ClickHouse's errors."),
		define("formatRow", 2, function.Many, untouched, bindFormatRow, "Values as a row of a named format."),
		define("formatRowNoNewline", 2, function.Many, untouched, bindFormatRow, "As formatRow, without the last newline."),
		define("getSetting", 1, 1, 0, bindGetSetting, "The value of a setting."),
		define("getSettingOrDefault", 2, 2, function.OwnNulls, bindGetSetting, "The value of a setting, or a default if there is no such setting."),
	}, randomFunctions(), distributionFunctions(), randomStringFunctions(), unitFunctions(), sizeFunctions(), readableFunctions(), digitFunctions())}
}

func bindMaterialize(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) { return in.Flat(0), nil }}, nil
}

func bindIdentity(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: b.Type(0), Kernel: function.First}, nil
}

func flag(value uint8) binder {
	return func(*function.Binding) (*function.Impl, error) {
		return &function.Impl{Type: types.UInt8, Kernel: function.Fixed(vector.Of(value))}, nil
	}
}

func constant(t *types.Type, value vector.Vector) *function.Impl {
	return &function.Impl{Type: t, Constant: true, Total: true, Kernel: function.Fixed(value)}
}

func bindIsConstant(b *function.Binding) (*function.Impl, error) {
	return constant(types.UInt8, vector.Of(numeric.Flag(b.Args[0].Const != nil))), nil
}

func constantText(of func(*function.Binding) string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		return constant(types.String, vector.OfStrings(of(b))), nil
	}
}

func bindHostName(*function.Binding) (*function.Impl, error) {
	name, err := os.Hostname()
	return constant(types.String, vector.OfStrings(name)), err
}

func bindGetMacro(b *function.Binding) (*function.Impl, error) {
	name := b.ConstString(0)
	value, recorded := b.Macros[name]
	if !recorded {
		return nil, errs.Unknown("macro", name, slices.Sorted(maps.Keys(b.Macros)))
	}
	return constant(types.String, vector.OfStrings(value)), nil
}

func bindThrowIf(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).IsNative())
	message := "the condition of throwIf holds"
	if len(b.Args) == 2 {
		message = b.ConstString(1)
	}
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask := vector.Mask(in.Arena, in.Args[0])
		if simd.Count(mask) > 0 {
			return nil, errors.New(message)
		}
		return vector.Of(mask...), nil
	}}, nil
}

// bindGetSetting gives a value the type that it would have as a literal.
func bindGetSetting(b *function.Binding) (*function.Impl, error) {
	name := b.ConstString(0)
	value, known := b.Settings.Get(name)
	switch {
	case !known && len(b.Args) == 2:
		return b.Term(1).Impl(), nil
	case !known:
		return nil, errs.Unknown("setting", name, settings.Names())
	case name == "max_threads":
		value = strconv.Itoa(b.Settings.Threads())
	case settings.IsSwitch(name):
		on, err := strconv.ParseBool(value)
		return constant(types.Bool, vector.Of(numeric.Flag(on))), err
	}
	if number, ok := new(big.Int).SetString(value, 10); ok {
		for width := 1; width <= 8; width *= 2 {
			if t := types.Integer(number.Sign() < 0, width); numeric.Fits(t, number) {
				return constant(t, numeric.FromBig(t, number)), nil
			}
		}
	}
	return constant(types.String, vector.OfStrings(value)), nil
}
