package registry

import (
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitwise"
	"github.com/mergetree/mergetree/internal/function/aggregate/collect"
	"github.com/mergetree/mergetree/internal/function/aggregate/distinct"
	"github.com/mergetree/mergetree/internal/function/aggregate/extremes"
	"github.com/mergetree/mergetree/internal/function/aggregate/inference"
	"github.com/mergetree/mergetree/internal/function/aggregate/quantile"
	"github.com/mergetree/mergetree/internal/function/aggregate/sequence"
	"github.com/mergetree/mergetree/internal/function/aggregate/series"
	"github.com/mergetree/mergetree/internal/function/aggregate/topk"
)

// Defs returns all functions, without combinators.
func Defs() []aggregate.Def {
	return slices.Concat(
		aggregate.BasicDefs(), extremes.Defs(), distinct.Defs(), quantile.Defs(), collect.Defs(), topk.Defs(), mappedDefs(), pathDefs(),
		bitwise.Defs(), sequence.Defs(), inference.Defs(), series.Defs(),
	)
}

type registry struct{ exact, anyCase map[string]*aggregate.Def }

var (
	registering sync.Once
	registered  registry
)

func functions() registry {
	registering.Do(func() { registered = newRegistry() })
	return registered
}

func newRegistry() registry {
	r := registry{exact: map[string]*aggregate.Def{}, anyCase: map[string]*aggregate.Def{}}
	defs := Defs()
	for i := range defs {
		for name := range strings.FieldsSeq(defs[i].Names) {
			r.exact[name] = &defs[i]
		}
		for name := range strings.FieldsSeq(defs[i].AnyCaseNames) {
			r.anyCase[strings.ToLower(name)] = &defs[i]
		}
	}
	return r
}

func (r registry) find(name string) *aggregate.Def {
	if def := r.exact[name]; def != nil {
		return def
	}
	return r.anyCase[strings.ToLower(name)]
}
