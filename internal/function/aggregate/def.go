package aggregate

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/function"
)

// A Def is one aggregate function, for all types of arguments.
type Def struct {
	// Names holds the function's name and then its aliases, with spaces between them.
	Names string
	// Doc is one sentence for the list of functions.
	Doc string

	// AnyCaseNames holds those of Names that match in any case.
	AnyCaseNames string
	Args, Params Arity
	Nulls        nullRule
	PlainTuple   bool // Nullable arguments do not make its Tuple Nullable
	// Bind checks the arguments, which are not LowCardinality. It sets the Type and New
	// of its result, and skip if the states are storable.
	Bind func(b *Binding) *Func
}

// An Arity is the least and the most arguments or parameters that a function takes.
type Arity = function.Arity

// The usual arities.
var (
	One     = Arity{1, 1}
	Two     = Arity{2, 2}
	UpToOne = Arity{0, 1}
	Several = Arity{1, function.Many}
)

// A nullRule says what a function makes of Nullable arguments.
type nullRule uint8

const (
	// NullIfNone skips rows with a NULL. The result is NULL if none is left and its type allows.
	NullIfNone nullRule = iota
	// DefaultIfNone skips them too, but the result is never NULL.
	DefaultIfNone
	// DefaultUnlessIf is defaultIfNone without its flag in the stored state, but under -If it is nullIfNone.
	DefaultUnlessIf
	// OwnNulls hands the function its arguments as they are.
	OwnNulls
)

// Name returns the function's own name.
func (d *Def) Name() string {
	name, _, _ := strings.Cut(d.Names, " ")
	return name
}

// AnyCase reports whether the given one of the function's names matches in any case.
func (d *Def) AnyCase(name string) bool { return slices.Contains(strings.Fields(d.AnyCaseNames), name) }
