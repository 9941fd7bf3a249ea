// Package subcolumn knows the pieces of a column that ClickHouse lets a query name after a dot.
//
//	Array, Map        sizeN, where N counts the arrays around it; any piece of the elements
//	Map               keys, values, key_K
//	String            size
//	Nullable          null; any piece of the value
//	Tuple             a field's name or, if it has none, its number
//	QBit              the number of a bit, from the highest
//	Variant, Dynamic  a type's name, and then null or any piece of that type
//	JSON              a path, and then :`Type`; ^`a`.b for an object; @`a`.b for a value or an object
package subcolumn

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Step is one way into a value.
type Step uint8

// The steps. Those marked * may be followed by others.
const (
	Size          Step = iota // the length of an Array or Map
	Length                    // the length of a String
	Null                      // whether a Nullable is NULL
	Value                     // * the value of a Nullable
	Elements                  // * each element of an Array, or pair of a Map
	Field                     // * field Index of a Tuple, or typed path Index of JSON
	Key                       // the value of a Map at Key
	Plane                     // bit Index of each element of a QBit
	Member                    // * the values of a Variant or Dynamic that have the type Member
	NotMember                 // whether a Variant or Dynamic lacks the type Member
	DynamicPath               // * the path Name of JSON
	Object                    // the paths of JSON below Name
	ValueOrObject             // * DynamicPath or, where that is NULL, Object
)

// A Path leads from a type to one of its subcolumns. A nil Path stands for the whole value.
type Path struct {
	Step Step
	Rest *Path       // the steps after this one
	Type *types.Type // of the subcolumn that all the steps lead to

	Index  int
	Name   string
	Key    vector.Vector
	Member *types.Type

	from *types.Type
}

// Resolve finds a subcolumn of t. The path is the parts of its name, joined with dots.
func Resolve(t *types.Type, path string) (*Path, bool) {
	found := resolve(t, path, 0)
	return found, found != nil
}

// TypeIn returns the type that p gives for a whole value of type t. Unlike Type, it suits a nil Path.
func (p *Path) TypeIn(t *types.Type) *types.Type {
	if p == nil {
		return t
	}
	return p.Type
}

// resolve is given the number of arrays that enclose t.
func resolve(t *types.Type, path string, level int) *Path {
	var p *Path
	switch t.Kind {
	case types.KindString:
		if path == "size" {
			p = &Path{Step: Length, Type: types.UInt64}
		}
	case types.KindNullable:
		p = inNullable(t, path, level)
	case types.KindArray, types.KindMap:
		p = inArray(t, path, level)
	case types.KindTuple:
		p = inFields(t, path, level)
	case types.KindQBit:
		if n, err := strconv.Atoi(path); err == nil && 1 <= n && n <= 8*t.Elem().Width() {
			p = &Path{Step: Plane, Index: n - 1, Type: types.FixedString((t.Length + 7) / 8)}
		}
	case types.KindVariant:
		p = inVariant(t, path, level)
	case types.KindDynamic:
		p = inDynamic(path, level)
	case types.KindJSON:
		p = inJSON(t, path, level)
	}
	if p != nil {
		p.from = t
	}
	return p
}

func inNullable(t *types.Type, path string, level int) *Path {
	if path == "null" && t.Elem().Kind != types.KindJSON {
		return &Path{Step: Null, Type: types.UInt8}
	}
	if rest := resolve(t.Elem(), path, level); rest != nil {
		return &Path{Step: Value, Rest: rest, Type: orNull(rest.Type)}
	}
	return nil
}

// orNull also wraps JSON, which subcolumns make Nullable although functions do not.
func orNull(t *types.Type) *types.Type {
	if t.Kind == types.KindJSON {
		return types.Nullable(t)
	}
	return t.ScalarOrNull()
}

func inArray(t *types.Type, path string, level int) *Path {
	if path == "size"+strconv.Itoa(level) {
		return &Path{Step: Size, Type: types.UInt64}
	}
	if text, ok := strings.CutPrefix(path, "key_"); ok && t.Kind == types.KindMap {
		if key := parseKey(t.Elems[0].Bare(), text); key != nil {
			return &Path{Step: Key, Key: key, Type: t.Elems[1]}
		}
	}
	if rest := resolve(t.Elem(), path, level+1); rest != nil {
		return &Path{Step: Elements, Rest: rest, Type: types.Array(rest.Type)}
	}
	return nil
}

// FieldName returns what subcolumns and streams call field i of a Tuple.
func FieldName(t *types.Type, i int) string {
	if t.Names == nil {
		return strconv.Itoa(i + 1)
	}
	return t.Names[i]
}

// inFields prefers a field whose whole name is the path, since names may hold dots.
func inFields(t *types.Type, path string, level int) *Path {
	for i, field := range t.Elems {
		if path == FieldName(t, i) {
			return &Path{Step: Field, Index: i, Type: field}
		}
	}
	for i, field := range t.Elems {
		if below, ok := strings.CutPrefix(path, FieldName(t, i)+"."); ok {
			if rest := resolve(field, below, level); rest != nil {
				return &Path{Step: Field, Index: i, Rest: rest, Type: rest.Type}
			}
		}
	}
	return nil
}

func inVariant(t *types.Type, path string, level int) *Path {
	for _, member := range t.Elems {
		if below, ok := strings.CutPrefix(path, member.String()); ok && (below == "" || below[0] == '.') {
			return inMember(member, below, level)
		}
	}
	return nil
}

// inDynamic tries each dot as the end of the type's name, which may hold dots itself.
func inDynamic(path string, level int) *Path {
	for end := 1; end <= len(path); end++ {
		if end < len(path) && path[end] != '.' {
			continue
		}
		if member, err := types.Parse(path[:end]); err == nil {
			return inMember(member, path[end:], level)
		}
	}
	return nil
}

// inMember is given what follows the type's name: nothing, or a dot and a path.
func inMember(member *types.Type, below string, level int) *Path {
	if below == ".null" && member.ScalarOrNull().IsNullable() {
		return &Path{Step: NotMember, Member: member, Type: types.UInt8}
	}
	p := &Path{Step: Member, Member: member}
	if below != "" {
		if p.Rest = resolve(member, below[1:], level); p.Rest == nil {
			return nil
		}
	}
	if p.Type = p.Rest.TypeIn(member); orNull(member).IsNullable() {
		p.Type = orNull(p.Type)
	}
	return p
}
