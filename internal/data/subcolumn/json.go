package subcolumn

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const hintMark = ".:`"

func inJSON(t *types.Type, path string, level int) *Path {
	if path == "" {
		return nil
	}
	step := DynamicPath
	if first, rest, ok := cutQuoted(path[1:]); ok && path[0] == '^' {
		return &Path{Step: Object, Name: first + rest, Type: objectType(t, first+rest)}
	} else if ok && path[0] == '@' {
		step, path = ValueOrObject, first+rest
	}
	name, hint := path, ""
	if at := strings.Index(path, hintMark); at >= 0 {
		name, hint = path[:at], path[at+len(".:"):]
	}
	if i := slices.Index(t.Names, name); i >= 0 && hint != "" {
		return inTypedPath(t, i, hint, level)
	}
	if typed := inFields(t, path, level); typed != nil {
		return typed
	}
	dynamic := types.DynamicOf(t.Limits.MaxTypes)
	p := &Path{Step: step, Name: name, Type: dynamic}
	if hint == "" {
		return p
	}
	member, below := parseHint(hint)
	if member == nil {
		return nil
	}
	if p.Rest = inMember(nestedType(t, member), below, level); p.Rest == nil {
		return nil
	}
	p.Rest.from, p.Type = dynamic, p.Rest.Type
	return p
}

// inTypedPath accepts a hint that repeats the path's type, or that picks one of its members.
func inTypedPath(t *types.Type, i int, hint string, level int) *Path {
	hinted, below := parseHint(hint)
	if hinted == nil {
		return nil
	}
	typed := t.Elems[i]
	p := &Path{Step: Field, Index: i, Type: typed}
	switch same := hinted.Equal(typed) || isObjects(hinted) && isObjects(typed); {
	case same && below == "":
		return p
	case same:
		p.Rest = resolve(typed, below[1:], level)
	case typed.IsVariant():
		p.Rest = resolve(typed, hinted.String()+below, level)
	}
	if p.Rest == nil {
		return nil
	}
	p.Type = p.Rest.Type
	return p
}

func isObjects(t *types.Type) bool {
	return t.Kind == types.KindArray && t.Elem().Kind == types.KindJSON
}

// cutQuoted takes a back-quoted name off the front of text. The rest is empty or starts with a dot.
func cutQuoted(text string) (name, rest string, ok bool) {
	if !strings.HasPrefix(text, "`") {
		return "", "", false
	}
	lexer := lex.New(text)
	token := lexer.Next()
	if token.Kind != lex.QuotedName {
		return "", "", false
	}
	rest = text[token.End:]
	return token.Text, rest, rest == "" || rest[0] == '.'
}

func parseHint(hint string) (t *types.Type, below string) {
	name, below, ok := cutQuoted(hint)
	if !ok {
		return nil, ""
	}
	t, err := types.Parse(name)
	if err != nil {
		return nil, ""
	}
	return t, below
}

// nestedType gives the plain JSON in a hint such as Array(JSON) the smaller limits that
// objects inside parent are stored with.
func nestedType(parent, hint *types.Type) *types.Type {
	switch {
	case hint.Kind != types.KindArray || hint.Label != "":
		return hint
	case hint.Elem().Equal(types.JSON):
		limits := types.Limits{MaxTypes: parent.Limits.MaxTypes / 2, MaxPaths: parent.Limits.MaxPaths / 4}
		return types.Array(types.JSONOf(limits, nil, nil))
	}
	return types.Array(nestedType(parent, hint.Elem()))
}

func objectType(t *types.Type, name string) *types.Type {
	var paths []string
	var pathTypes []*types.Type
	for i, path := range t.Names {
		if below, ok := strings.CutPrefix(path, name+"."); ok {
			paths, pathTypes = append(paths, below), append(pathTypes, t.Elems[i])
		}
	}
	return types.JSONOf(*t.Limits, paths, pathTypes)
}

// Needs reports whether a path of a JSON value has a part in the subcolumn p of that value.
// Extract accepts a value that lacks the other paths, with nil for those that are typed.
func (p *Path) Needs(path string) bool {
	if p == nil {
		return true
	}
	below, ok := strings.CutPrefix(path, p.Name)
	if ok && below == "" {
		return p.Step != Object
	}
	return ok && below[0] == '.' && p.Step != DynamicPath
}

// untyped returns the paths of JSON values that their type does not declare.
func untyped(object *vector.Tuple, a *vector.Arena) (offsets []int, paths, values vector.Vector) {
	pairs := vector.Unwrap(a, object.Fields[len(object.Fields)-1]).(*vector.Array)
	fields := vector.Unwrap(a, pairs.Elems).(*vector.Tuple).Fields
	return pairs.Offsets, fields[0], fields[1]
}

func (p *Path) dynamicPath(a *vector.Arena, object *vector.Tuple) *vector.Variant {
	offsets, paths, values := untyped(object, a)
	all := vector.Unwrap(a, values).(*vector.Variant)
	found := &vector.Variant{
		Types: all.Types, Members: all.Members,
		Tags: vector.Fill[uint16](a, vector.NullTag, object.Rows), Index: vector.Zeros[uint32](a, object.Rows),
	}
	for row := range object.Rows {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			if string(vector.StringAt(paths, i)) == p.Name {
				found.Tags[row], found.Index[row] = all.Tags[i], all.Index[i]
				break
			}
		}
	}
	return found
}

func (p *Path) object(a *vector.Arena, object *vector.Tuple) *vector.Tuple {
	prefix := p.Name + "."
	result := &vector.Tuple{Rows: object.Rows}
	for i, path := range p.from.Names {
		if strings.HasPrefix(path, prefix) {
			result.Fields = append(result.Fields, object.Fields[i])
		}
	}
	offsets, paths, values := untyped(object, a)
	kept, keptOffsets := vector.Alloc[uint32](a, paths.Len())[:0], vector.Zeros[int](a, len(offsets))
	keptPaths := vector.NewStrings(a, paths.Len(), 0)
	for row := range object.Rows {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			if path := vector.StringAt(paths, i); len(path) >= len(prefix) && string(path[:len(prefix)]) == prefix {
				keptPaths.Add(path[len(prefix):])
				kept = append(kept, uint32(i))
			}
		}
		keptOffsets[row+1] = len(kept)
	}
	pairs := &vector.Tuple{Fields: []vector.Vector{keptPaths, values.Take(a, kept)}, Rows: len(kept)}
	result.Fields = append(result.Fields, &vector.Array{Offsets: keptOffsets, Elems: pairs})
	return result
}

func (p *Path) valueOrObject(a *vector.Arena, object *vector.Tuple) vector.Vector {
	values, objects, t := p.dynamicPath(a, object), p.object(a, object), objectType(p.from, p.Name)
	offsets, _, _ := untyped(objects, a)
	result := &vector.Variant{}
	for row, tag := range values.Tags {
		if tag == vector.NullTag && (len(t.Names) > 0 || offsets[row] < offsets[row+1]) {
			result.Add(t, objects, row)
		} else {
			result.AppendRow(values, row)
		}
	}
	return result
}
