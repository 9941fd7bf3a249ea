package bitmaps

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/theta"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// thetaDefs returns the functions of the states of uniqTheta.
func thetaDefs() []function.Def {
	def := func(name, values string, combine func(x, y *theta.Sketch)) function.Def {
		return function.Def{
			Names: name, Doc: "The theta sketch of the values that " + values, Arity: function.Arity{2, 2},
			Bind: func(b *function.Binding) (*function.Impl, error) {
				for _, t := range b.Types() {
					b.Require(t.Kind == types.KindAggregateFunction && t.Aggregate.Name == "uniqTheta")
				}
				return &function.Impl{Type: b.Type(0), Kernel: combiningSketches(combine)}, nil
			},
		}
	}
	return []function.Def{
		def("uniqThetaUnion", "either of two has.", (*theta.Sketch).Merge),
		def("uniqThetaIntersect", "both of two have.", (*theta.Sketch).Intersect),
		def("uniqThetaNot", "only the first of two has.", (*theta.Sketch).Subtract),
	}
}

func combiningSketches(combine func(x, y *theta.Sketch)) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		states := vector.NewStrings(in.Arena, in.Rows, 0)
		for row := range in.Rows {
			sketches := [2]theta.Sketch{theta.New(), theta.New()}
			for i := range sketches {
				var r wire.Reader
				if r.Reset(vector.StringAt(in.Args[i], row)); len(r.Rest()) > 0 { // the type's default has no bytes
					sketches[i].Read(&r)
				}
				if r.Err() != nil {
					return nil, r.Err()
				}
			}
			combine(&sketches[0], &sketches[1])
			states.Data = sketches[0].Append(states.Data)
			states.EndRow()
		}
		return states, nil
	}
}
