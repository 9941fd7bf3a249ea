package aggregate

import (
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/function"
)

// A Def is one aggregate function, for all types of arguments.
type Def struct {
	// Names holds the function's name and then its aliases, with spaces between them.
	Names string
	// Doc is one sentence for the list of functions.
	Doc string

	// anyCase holds those of Names that match in any case.
	anyCase      string
	args, params arity
	nulls        nullRule
	plainTuple   bool // Nullable arguments do not make its Tuple Nullable
	// bind checks the arguments, which are not LowCardinality. It sets the Type and New
	// of its result, and skip if the states are storable.
	bind func(b *binding) *Func
}

// An arity is the least and the most arguments or parameters that a function takes.
type arity = function.Arity

var (
	one     = arity{1, 1}
	two     = arity{2, 2}
	upToOne = arity{0, 1}
	several = arity{1, function.Many}
)

// A nullRule says what a function makes of Nullable arguments.
type nullRule uint8

const (
	// nullIfNone skips rows with a NULL. The result is NULL if none is left and its type allows.
	nullIfNone nullRule = iota
	// defaultIfNone skips them too, but the result is never NULL.
	defaultIfNone
	// defaultUnlessIf is defaultIfNone without its flag in the stored state, but under -If it is nullIfNone.
	defaultUnlessIf
	// ownNulls hands the function its arguments as they are.
	ownNulls
)

// Name returns the function's own name.
func (d *Def) Name() string {
	name, _, _ := strings.Cut(d.Names, " ")
	return name
}

// AnyCase reports whether the given one of the function's names matches in any case.
func (d *Def) AnyCase(name string) bool { return slices.Contains(strings.Fields(d.anyCase), name) }

// Defs returns all functions, without combinators.
func Defs() []Def {
	return slices.Concat(
		countDefs(), sumDefs(), averageDefs(), extremeDefs(), pickDefs(), exactUniqDefs(), uniqDefs(), quantileDefs(),
		listDefs(), frequencyDefs(), topDefs(), mappedDefs(), momentDefs(), bitwiseDefs(), eventDefs(),
		statisticDefs(), trendDefs(), timeSeriesDefs(), pathDefs(),
	)
}

type registry struct{ exact, anyCase map[string]*Def }

var (
	registering sync.Once
	registered  registry
)

func functions() registry {
	registering.Do(func() { registered = newRegistry() })
	return registered
}

func newRegistry() registry {
	r := registry{exact: map[string]*Def{}, anyCase: map[string]*Def{}}
	defs := Defs()
	for i := range defs {
		for name := range strings.FieldsSeq(defs[i].Names) {
			r.exact[name] = &defs[i]
		}
		for name := range strings.FieldsSeq(defs[i].anyCase) {
			r.anyCase[strings.ToLower(name)] = &defs[i]
		}
	}
	return r
}

func (r registry) find(name string) *Def {
	if def := r.exact[name]; def != nil {
		return def
	}
	return r.anyCase[strings.ToLower(name)]
}
