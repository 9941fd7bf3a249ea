package misc

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

var getSubcolumn = function.Def{
	Names: "getSubcolumn", Doc: "Returns the named subcolumn of a value, as a dot after a column's name does.",
	Arity: function.Arity{2, 2}, Flags: function.Total | function.OwnNulls | function.OwnLowCardinality,
	Bind: func(b *function.Binding) (*function.Impl, error) {
		name := b.ConstString(1)
		path, ok := subcolumn.Resolve(b.Type(0), name)
		if !ok {
			return nil, errs.Unknown("subcolumn", name, nil)
		}
		return &function.Impl{Type: path.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
			return path.Extract(in.Arena, in.Args[0]), nil
		}}, nil
	},
}
