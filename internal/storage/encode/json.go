package encode

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// A dynamicPath is an untyped path of JSON that has streams of its own.
type dynamicPath struct {
	values  vector.Builder
	present int
}

func (p place) object(t *types.Type, v *vector.Tuple) Encoder {
	pathType := types.DynamicOf(t.Limits.MaxTypes)
	untyped := v.Fields[len(t.Elems)].(*vector.Array)
	names := p.dynamicPaths.at(p.name, func() []string { return firstPaths(untyped, t.Limits.MaxPaths) })
	paths, shared := splitPaths(untyped, names)

	structure := p.structure(".object_structure", firstObjectVersion, names)
	all := sequence{structure}
	for i, name := range t.Names {
		all = append(all, p.under("."+part.Escape(name)).encoder(t.Elems[i], v.Fields[i]))
	}
	for _, name := range names {
		p.statistic(structure, paths[name].present)
		all = append(all, p.under("."+part.Escape(name)).encoder(pathType, paths[name].values))
	}
	p.statistic(structure, 0) // the statistics of shared paths are optional
	pair := types.NamedTuple([]string{"paths", "values"}, []*types.Type{types.String, types.String})
	return append(all, p.under(".object_shared_data").array(pair, shared))
}

// firstPaths returns the first paths that the rows have, sorted.
func firstPaths(untyped *vector.Array, most int) []string {
	keys, met := untyped.Elems.(*vector.Tuple).Fields[0].(*vector.Strings), map[string]bool{}
	for i := 0; i < keys.Len() && len(met) < most; i++ {
		if !met[string(keys.At(i))] {
			met[string(keys.At(i))] = true
		}
	}
	return slices.Sorted(maps.Keys(met))
}

// splitPaths makes a column of each of the named paths, and pairs of strings of the rest.
func splitPaths(untyped *vector.Array, names []string) (paths map[string]*dynamicPath, shared *vector.Array) {
	pairs := untyped.Elems.(*vector.Tuple)
	keys, values := pairs.Fields[0].(*vector.Strings), pairs.Fields[1]
	sharedKeys, sharedValues, offsets := vector.OfStrings(), vector.OfStrings(), []int{0}
	paths = map[string]*dynamicPath{}
	for _, name := range names {
		paths[name] = &dynamicPath{values: vector.New(types.Dynamic)}
	}
	for row := range untyped.Len() {
		for i := untyped.Offsets[row]; i < untyped.Offsets[row+1]; i++ {
			path := paths[string(keys.At(i))]
			if path == nil {
				sharedKeys.Add(keys.At(i))
				sharedValues.Add(serialization.AppendValue(nil, types.Dynamic, values, i))
				continue
			}
			path.values.AppendZeros(row - path.values.Len())
			path.values.AppendRow(values, i)
			path.present++
		}
		offsets = append(offsets, sharedKeys.Len())
	}
	for _, path := range paths {
		path.values.AppendZeros(untyped.Len() - path.values.Len())
	}
	elems := &vector.Tuple{Fields: []vector.Vector{sharedKeys, sharedValues}, Rows: sharedKeys.Len()}
	return paths, &vector.Array{Offsets: offsets, Elems: elems}
}
