package aggregate

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func pathDefs() []Def {
	return []Def{
		{Names: "distinctDynamicTypes", args: one, bind: bindDistinctTypes, Doc: "Lists the types that a Dynamic holds."},
		{Names: "distinctJSONPaths", args: one, bind: bindDistinctPaths, Doc: "Lists the paths in JSON values."},
		{Names: "distinctJSONPathsAndTypes", args: one, bind: bindPathsAndTypes, Doc: "Maps the paths in JSON values to the lists of their types."},
	}
}

// sortedNames returns the function that lists distinct strings in order, and is stored as that list.
func (b *binding) sortedNames() *Func {
	t := types.Array(types.String)
	f := tallying(t, types.String, nil, true, func(_ *vector.Arena, t tally) vector.Vector {
		return &vector.Array{Offsets: t.offsets, Elems: t.values}
	})
	form := listForm(types.String, wire.Binary(types.String))
	form.write = func(dst []byte, states States, group uint32) []byte {
		names, _ := states.Results(nil, []uint32{group})
		return wire.Binary(types.String).AppendList(dst, names.(*vector.Array).Elems)
	}
	return b.storedAs(f, form)
}

func bindDistinctTypes(b *binding) *Func {
	b.require(b.args[0].Kind == types.KindDynamic)
	return b.sortedNames().preparing(func(in *Input) (*Input, error) {
		variant, names := vector.Unwrap(in.Arena, in.Args[0]).(*vector.Variant), vector.OfStrings()
		for _, member := range variant.Types {
			names.AddString(member.String())
		}
		codes, present := vector.Zeros[uint32](in.Arena, in.Rows), vector.Zeros[uint8](in.Arena, in.Rows)
		for i, tag := range variant.Tags {
			if tag != vector.NullTag {
				codes[i], present[i] = uint32(tag), 1
			}
		}
		return in.with(&vector.Dict{Values: names, Codes: codes}).where(present), nil
	})
}

// overResultsOf has f take the elements of what a scalar function makes of a JSON value.
// Without an environment, as when states are measured, no rows will come.
func (b *binding) overResultsOf(name string, f *Func) *Func {
	if !b.require(b.args[0].Kind == types.KindJSON) {
		return nil
	}
	var scalar *function.Func
	var err error
	if b.env != nil {
		scalar, err = b.env.Functions.Find(name).Resolve(b.env, []function.Arg{{Type: b.args[0]}})
		b.fail(err)
	}
	return f.preparing(func(in *Input) (*Input, error) {
		if scalar == nil {
			return nil, errs.Unsupported("%s outside a query", name)
		}
		lists, err := scalar.Eval(in.Arena, in.Rows, in.Args[0])
		return in.with(lists), err
	})
}

func bindDistinctPaths(b *binding) *Func {
	return b.overResultsOf("JSONAllPaths", b.sortedNames().preparing(func(in *Input) (*Input, error) {
		paths, _, err := in.arrayElements()
		return paths, err
	}))
}

func bindPathsAndTypes(b *binding) *Func {
	names := b.sortedNames()
	return b.overResultsOf("JSONAllPathsWithTypes", keyedFunc(types.Map(types.String, names.Type), types.String, names, &mapKeys{wire.Binary(types.String)}))
}
