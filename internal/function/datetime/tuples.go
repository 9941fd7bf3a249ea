package datetime

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

func intervalTuples() []function.Def {
	two := function.Arity{2, 2}
	return []function.Def{
		{Names: "addTupleOfIntervals", Doc: "Adds each interval of a tuple in turn.", Arity: two, Bind: bindEachInterval("plus")},
		{Names: "subtractTupleOfIntervals", Doc: "Subtracts each interval of a tuple in turn.", Arity: two, Bind: bindEachInterval("minus")},
	}
}

func bindEachInterval(operator string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if !b.Type(0).IsDate() && !b.Type(0).IsDateTime() || b.Type(1).Kind != types.KindTuple {
			return nil, function.ErrTypes
		}
		result := b.Term(0)
		for _, interval := range b.Term(1).Fields() {
			result = b.Apply(operator, result, interval)
		}
		return result.Impl(), nil
	}
}
