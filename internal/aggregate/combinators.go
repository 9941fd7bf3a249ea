package aggregate

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
)

// A combinator is a suffix that makes one aggregate function from another.
type combinator struct {
	suffix string
	// passesNulls leaves Nullable arguments to the function inside.
	passesNulls bool
	bind        func(b *binding, inner stack) *Func
}

// combinators lists a suffix before any shorter one that it ends with.
var combinators = []combinator{
	{suffix: "If", passesNulls: true, bind: bindIf},
}

func combinatorEnding(name string) *combinator {
	for i := range combinators {
		if strings.HasSuffix(name, combinators[i].suffix) {
			return &combinators[i]
		}
	}
	return nil
}

func bindIf(b *binding, inner stack) *Func {
	last := len(b.args) - 1
	if !b.require(last >= 0 && (isByte(b.args[last].Bare()) || b.args[last].IsNull())) {
		return nil
	}
	if b.args[last].IsNull() {
		return nothing(inner.def)
	}
	f := b.nested(inner, b.args[:last]...)
	if f == nil {
		return nil
	}
	if inner.def.nulls == defaultIfNone && !f.flagged && slices.ContainsFunc(b.args, (*types.Type).IsNullable) {
		f = withFlag(f)
	}
	return f.around(func(inner States) States { return &conditional{wrapper{inner}} })
}

func isByte(t *types.Type) bool { return t.Kind == types.KindUInt8 || t.Kind == types.KindBool }

// conditional keeps the rows whose last argument is true.
type conditional struct{ wrapper }

func (s *conditional) Add(in *Input) error {
	last := len(in.Args) - 1
	return addWhere(s.States, in.with(in.Args[:last]...), vector.Mask(in.Arena, in.Args[last]))
}
