package function

import (
	"maps"
	"slices"
	"strings"
)

// A Family is functions that belong together.
type Family struct {
	Name string
	Defs []Def
}

// With returns the family with more flags on each function.
func (f Family) With(flags Flags) Family {
	for i := range f.Defs {
		f.Defs[i].Flags |= flags
	}
	return f
}

// A Registry finds functions by name.
type Registry struct {
	Families []Family
	exact    map[string]*Def
	anyCase  map[string]*Def
}

// NewRegistry indexes families. No name may occur twice.
func NewRegistry(families ...Family) *Registry {
	r := &Registry{Families: families, exact: make(map[string]*Def, 1536), anyCase: make(map[string]*Def, 256)}
	for _, family := range families {
		for i := range family.Defs {
			def := &family.Defs[i]
			for name := range strings.FieldsSeq(def.Names) {
				if r.exact[name] != nil {
					panic("function: " + name + " is defined twice")
				}
				if r.exact[name] = def; def.Flags&AnyCase != 0 {
					r.anyCase[strings.ToLower(name)] = def
				}
			}
		}
	}
	return r
}

// Find returns the function with a name or alias, or nil.
func (r *Registry) Find(name string) *Def {
	if def := r.exact[name]; def != nil {
		return def
	}
	return r.anyCase[strings.ToLower(name)]
}

// Names returns all names and aliases, sorted.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.exact)) }

// Name returns the function's own name.
func (d *Def) Name() string {
	name, _, _ := strings.Cut(d.Names, " ")
	return name
}

// Call binds the named function to its arguments.
func (e *Env) Call(name string, args ...Arg) (*Func, error) {
	def := e.Functions.Find(name)
	if def == nil {
		return nil, NotFound("function", name, e.Functions.Names())
	}
	return def.Resolve(e, args)
}
