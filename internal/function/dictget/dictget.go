// Package dictget has the functions that look keys up in dictionaries and Join tables.
package dictget

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// Family returns the functions.
func Family() function.Family {
	const own, plain = function.OnDictionary | function.OwnNulls, function.OnDictionary
	defs := []function.Def{
		{Names: "dictGet", Doc: "An attribute, or a tuple of them, of a key in a dictionary.", Arity: function.Arity{3, 4}, Flags: own, Bind: getter{}.bind},
		{Names: "dictGetOrDefault", Doc: "dictGet, with a value for keys that are not there.", Arity: function.Arity{4, 5}, Flags: own, Bind: getter{absent: lastArgument}.bind},
		{Names: "dictGetOrNull", Doc: "dictGet, with NULL for keys that are not there.", Arity: function.Arity{3, 4}, Flags: own, Bind: getter{absent: null}.bind},
		{Names: "dictHas", Doc: "Whether a dictionary has a key.", Arity: function.Arity{2, 3}, Flags: plain, Bind: bindHas},
		{Names: "dictGetAll", Doc: "An attribute's values in all matching patterns of a regexp_tree, up to a limit.", Arity: function.Arity{3, 4}, Flags: plain, Bind: bindAll},
		{Names: "dictGetKeys", Doc: "The keys whose attribute has a value.", Arity: function.Arity{3, 3}, Flags: own, Bind: bindKeys},
		{Names: "dictGetHierarchy", Doc: "A key and its ancestors.", Arity: function.Arity{2, 2}, Flags: plain, Bind: bindHierarchy},
		{Names: "dictGetRoot", Doc: "The topmost ancestor of a key.", Arity: function.Arity{2, 2}, Flags: plain, Bind: bindRoot},
		{Names: "dictIsIn", Doc: "Whether a key is another, or descends from it.", Arity: function.Arity{3, 3}, Flags: plain, Bind: bindIsIn},
		{Names: "dictGetChildren", Doc: "The keys whose parent is a key.", Arity: function.Arity{2, 2}, Flags: plain, Bind: bindChildren},
		{Names: "dictGetDescendants", Doc: "The keys below a key, on all levels or on one.", Arity: function.Arity{2, 3}, Flags: plain, Bind: bindDescendants},
		{Names: "joinGet", Doc: "A column of a key's row in a Join table.", Arity: function.Arity{3, function.Many}, Flags: own | function.OwnLowCardinality, Bind: bindJoinGet},
		{Names: "joinGetOrNull", Doc: "joinGet, with NULL for keys that are not there.", Arity: function.Arity{3, function.Many}, Flags: own | function.OwnLowCardinality, Bind: bindJoinGet},
	}
	for _, t := range []*types.Type{
		types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.Int8, types.Int16, types.Int32, types.Int64,
		types.Float32, types.Float64, types.Date, types.DateTime, types.UUID, types.IPv4, types.IPv6, types.String,
	} {
		name, of := "dictGet"+t.String(), " for an attribute of type "+t.String()+"."
		defs = append(defs,
			function.Def{Names: name, Doc: "dictGet" + of, Arity: function.Arity{3, 4}, Flags: own, Bind: getter{only: t}.bind},
			function.Def{Names: name + "OrDefault", Doc: "dictGetOrDefault" + of, Arity: function.Arity{4, 5}, Flags: own, Bind: getter{only: t, absent: lastArgument}.bind})
	}
	return function.Family{Name: "Dictionaries", Defs: defs}
}

// named returns what the first argument names, which must be a Join table or else a dictionary.
func named(b *function.Binding, isJoin bool) (*dictionary.Dictionary, error) {
	database, name, _ := strings.Cut(b.ConstString(0), ".")
	d, err := b.FindDictionary(database, name)
	switch {
	case err != nil:
		return nil, err
	case isJoin && !d.TakesJoinGet:
		return nil, fmt.Errorf("%s is not a table with the engine Join(ANY, LEFT, ...)", d.Name)
	case !isJoin && d.IsJoin:
		return nil, fmt.Errorf("%s is not a dictionary", d.Name)
	}
	return d, nil
}

// attributes returns the positions of the attributes that the second argument names, alone or in a tuple.
func attributes(b *function.Binding, d *dictionary.Dictionary) (positions []int, err error) {
	values, list := []vector.Vector{b.Args[1].Const}, []*types.Type{b.Type(1)}
	if tuple, ok := values[0].(*vector.Tuple); ok && b.Type(1).Kind == types.KindTuple {
		values, list = tuple.Fields, b.Type(1).Elems
	}
	if len(values) == 0 || values[0] == nil || slices.ContainsFunc(list, func(t *types.Type) bool { return !t.Plain().IsString() }) {
		return nil, errors.New("argument 2 must be the constant name of an attribute, or a tuple of such names")
	}
	for _, value := range values {
		name := string(vector.StringAt(value, 0))
		position := d.Position(name)
		if position < 0 || !d.Columns[position].IsAttribute {
			var known []string
			for _, column := range d.Columns {
				if column.IsAttribute {
					known = append(known, column.Name)
				}
			}
			return nil, fmt.Errorf("%s: %w", d.Name, errs.Unknown("attribute", name, known))
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// typeOf returns the type of one attribute, or the tuple of several, each as wrap makes it.
func typeOf(d *dictionary.Dictionary, positions []int, wrap func(*types.Type) *types.Type) *types.Type {
	var names []string
	var list []*types.Type
	for _, position := range positions {
		names, list = append(names, d.Columns[position].Name), append(list, wrap(d.Columns[position].Type))
	}
	if len(list) == 1 {
		return list[0]
	}
	return types.NamedTuple(names, list)
}

// oneOrTuple returns a single vector as it is.
func oneOrTuple(fields []vector.Vector) vector.Vector {
	if len(fields) == 1 {
		return fields[0]
	}
	return &vector.Tuple{Fields: fields, Rows: fields[0].Len()}
}

// loading returns a kernel that loads the dictionary when it first runs.
func loading(d *dictionary.Dictionary, kernel func(*function.Input, *dictionary.Data) (vector.Vector, error)) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		data, err := d.Load()
		if err != nil {
			return nil, err
		}
		return kernel(in, data)
	}
}

// exactly returns a conversion that fails where a value would change.
func exactly(b *function.Binding, from, to *types.Type) (cast.Func, error) {
	if from.Plain().Equal(to.Plain()) {
		return func(_ *vector.Arena, v vector.Vector) (vector.Vector, error) { return v, nil }, nil
	}
	return cast.New(from, to, cast.Accurate, b.Settings.SessionZone)
}
