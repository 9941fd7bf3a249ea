package hash

import (
	"slices"

	"github.com/dgryski/go-farm"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// longestFarmed is the length up to which FarmHash's Hash64 is the same on every CPU.
const longestFarmed = 511

func farmDef() function.Def {
	def := algorithm{bytes: low(farm.Hash64), combine: mixPair, mixesNumbers: true}.def("farmHash64", "FarmHash's Hash64", types.UInt64)
	bind := def.Bind
	def.Flags &^= function.Total
	def.Bind = func(b *function.Binding) (*function.Impl, error) {
		impl, err := bind(b)
		if err != nil {
			return nil, err
		}
		return &function.Impl{Type: impl.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
			if hasLongString(in.Arena, &vector.Tuple{Fields: in.Args, Rows: in.Rows}) {
				return nil, errs.Unsupported("farmHash64 of over %d bytes, which in ClickHouse depends on the CPU; use farmFingerprint64", longestFarmed)
			}
			return impl.Kernel(in)
		}}, nil
	}
	return def
}

func hasLongString(a *vector.Arena, v vector.Vector) bool {
	switch v := vector.Unwrap(a, v).(type) {
	case *vector.Tuple:
		return slices.ContainsFunc(v.Fields, func(field vector.Vector) bool { return hasLongString(a, field) })
	case *vector.Array:
		return hasLongString(a, v.Elems)
	case *vector.Nullable:
		return hasLongString(a, v.Values)
	case *vector.Strings:
		for row := range v.Len() {
			if len(v.At(row)) > longestFarmed {
				return true
			}
		}
	}
	return false
}
