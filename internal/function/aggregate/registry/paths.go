package registry

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func pathDefs() []aggregate.Def {
	return []aggregate.Def{
		{Names: "distinctDynamicTypes", Args: aggregate.One, Bind: bindDistinctTypes, Doc: "Lists the types that a Dynamic holds."},
		{Names: "distinctJSONPaths", Args: aggregate.One, Bind: bindDistinctPaths, Doc: "Lists the paths in JSON values."},
		{Names: "distinctJSONPathsAndTypes", Args: aggregate.One, Bind: bindPathsAndTypes, Doc: "Maps the paths in JSON values to the lists of their types."},
	}
}

// bindSortedNames returns the function that lists distinct strings in order, and is stored as that list.
func bindSortedNames(b *aggregate.Binding) *aggregate.Func {
	t := types.Array(types.String)
	f := aggregate.Tallying(t, types.String, nil, true, func(_ *vector.Arena, t aggregate.Tally) vector.Vector {
		return &vector.Array{Offsets: t.Offsets, Elems: t.Values}
	})
	form := aggregate.ListForm(types.String, wire.Binary(types.String))
	form.Write = func(dst []byte, states aggregate.States, group uint32) []byte {
		names, _ := states.Results(nil, []uint32{group})
		return wire.Binary(types.String).AppendList(dst, names.(*vector.Array).Elems)
	}
	return b.StoredAs(f, form)
}

func bindDistinctTypes(b *aggregate.Binding) *aggregate.Func {
	b.Require(b.Args[0].Kind == types.KindDynamic)
	return bindSortedNames(b).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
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
		return in.With(&vector.Dict{Values: names, Codes: codes}).Where(present), nil
	})
}

// overResultsOf has f take the elements of what a scalar function makes of a JSON value.
// Without an environment, as when states are measured, no rows will come.
func overResultsOf(b *aggregate.Binding, name string, f *aggregate.Func) *aggregate.Func {
	if !b.Require(b.Args[0].Kind == types.KindJSON) {
		return nil
	}
	var scalar *function.Func
	var err error
	if b.Env != nil {
		scalar, err = b.Env.Functions.Find(name).Resolve(b.Env, []function.Arg{{Type: b.Args[0]}})
		b.Fail(err)
	}
	return f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		if scalar == nil {
			return nil, errs.Unsupported("%s outside a query", name)
		}
		lists, err := scalar.Eval(in.Arena, in.Rows, in.Args[0])
		return in.With(lists), err
	})
}

func bindDistinctPaths(b *aggregate.Binding) *aggregate.Func {
	return overResultsOf(b, "JSONAllPaths", bindSortedNames(b).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		paths, _, err := in.ArrayElements()
		return paths, err
	}))
}

func bindPathsAndTypes(b *aggregate.Binding) *aggregate.Func {
	names := bindSortedNames(b)
	return overResultsOf(b, "JSONAllPathsWithTypes", keyedFunc(types.Map(types.String, names.Type), types.String, names, &mapKeys{wire.Binary(types.String)}))
}
