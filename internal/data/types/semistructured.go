package types

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// The limits that Dynamic and JSON have when their names state none.
const (
	DefaultMaxTypes = 32
	DefaultMaxPaths = 1024
)

// Limits are the parameters of Dynamic (MaxTypes alone) and JSON.
type Limits struct {
	MaxTypes, MaxPaths int
	Skip, SkipRegexp   []string
}

// DynamicOf returns Dynamic(max_types=maxTypes).
func DynamicOf(maxTypes int) *Type {
	t := &Type{Kind: KindDynamic, Limits: &Limits{MaxTypes: maxTypes}, name: "Dynamic"}
	if maxTypes != DefaultMaxTypes {
		t.name = call("Dynamic", "max_types="+strconv.Itoa(maxTypes))
	}
	return t
}

// JSONOf returns the JSON type with the given limits and typed paths.
func JSONOf(limits Limits, paths []string, pathTypes []*Type) *Type {
	limits.Skip = slices.Sorted(slices.Values(limits.Skip))
	t := &Type{Kind: KindJSON, Limits: &limits, Names: slices.Sorted(slices.Values(paths)), name: "JSON"}
	for _, path := range t.Names {
		t.Elems = append(t.Elems, pathTypes[slices.Index(paths, path)])
	}
	var args []string
	if limits.MaxTypes != DefaultMaxTypes {
		args = append(args, "max_dynamic_types="+strconv.Itoa(limits.MaxTypes))
	}
	if limits.MaxPaths != DefaultMaxPaths {
		args = append(args, "max_dynamic_paths="+strconv.Itoa(limits.MaxPaths))
	}
	args = append(args, t.fields()...)
	for _, path := range limits.Skip {
		args = append(args, "SKIP "+lex.QuoteName(path))
	}
	for _, pattern := range limits.SkipRegexp {
		args = append(args, "SKIP REGEXP "+lex.QuoteString(pattern))
	}
	if len(args) > 0 {
		t.name = call("JSON", args...)
	}
	return t
}

const maxMembers = 254 // 255 stands for NULL

func (p *parser) dynamic() *Type {
	maxTypes := DefaultMaxTypes
	p.arguments(func(int) {
		p.expect(lex.Word, "max_types")
		p.expect(lex.Equal, "=")
		maxTypes = p.integer(0, maxMembers)
	})
	return DynamicOf(maxTypes)
}

func (p *parser) json() *Type {
	limits := Limits{MaxTypes: DefaultMaxTypes, MaxPaths: DefaultMaxPaths}
	var paths []string
	var pathTypes []*Type
	p.arguments(func(int) {
		if p.token.Is("SKIP") {
			if p.advance(); p.token.Is("REGEXP") && p.peek().Kind == lex.String {
				p.advance()
				limits.SkipRegexp = append(limits.SkipRegexp, p.advance().Text)
			} else {
				limits.Skip = append(limits.Skip, p.path())
			}
			return
		}
		switch path := p.path(); {
		case path == "max_dynamic_types" && p.accept(lex.Equal):
			limits.MaxTypes = p.integer(0, maxMembers)
		case path == "max_dynamic_paths" && p.accept(lex.Equal):
			limits.MaxPaths = p.integer(0, 1<<20)
		default:
			paths, pathTypes = append(paths, path), append(pathTypes, p.typeName())
		}
	})
	return JSONOf(limits, paths, pathTypes)
}

func (p *parser) path() string {
	var parts []string
	for more := true; more; more = p.accept(lex.Dot) {
		if !p.token.IsName() {
			p.failf("expected a name")
		}
		parts = append(parts, p.advance().Text)
	}
	return strings.Join(parts, ".")
}
