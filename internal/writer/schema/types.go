package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// exactNames maps the names of types whose case matters to ClickHouse, in upper case, to their spelling.
var exactNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, spelling := range types.Spellings() {
		if !spelling.AnyCase && spelling.AliasOf == "" {
			names[strings.ToUpper(spelling.Name)] = spelling.Name
		}
	}
	return names
})

// parseType reads the type of a new column. It is as strict about case as ClickHouse.
func (c Checker) parseType(text string) (*types.Type, error) {
	lexer := lex.New(text)
	for token := lexer.Next(); token.Kind != lex.EOF && token.Kind != lex.Invalid; {
		next := lexer.Next()
		isType := token.Kind == lex.Word && !next.IsName() && next.Kind != lex.Dot // not the name of a field
		if exact := exactNames()[strings.ToUpper(token.Text)]; isType && exact != "" && exact != token.Text {
			return nil, fmt.Errorf("the type %s is spelled %s", token.Text, exact)
		}
		token = next
	}
	t, err := types.Parse(text)
	if err != nil {
		return nil, err
	}
	return c.versioned(t), nil
}

// versioned gives the aggregate states within a type today's layout and their function's own name, as a server does in a new column.
func (c Checker) versioned(t *types.Type) *types.Type {
	isState := func(t *types.Type) bool { return t.Kind == types.KindAggregateFunction }
	switch {
	case isState(t):
		if merging, err := registry.Merging(c.Binder.Env, t); err == nil { // checkType reports a fault
			current := *t.Aggregate
			current.Name, current.Version = strings.TrimSuffix(merging.Name, "Merge"), merging.Version
			return types.AggregateFunction(current, t.Elems...)
		}
	case t.Contains(isState) && t.Label == "" && !t.IsVariant():
		elems := make([]*types.Type, len(t.Elems))
		for i, elem := range t.Elems {
			elems[i] = c.versioned(elem)
		}
		return t.WithElems(elems...)
	}
	return t
}

// simpleAggregates are the functions that a SimpleAggregateFunction can have.
var simpleAggregates = strings.Fields(`any any_respect_nulls anyLast anyLast_respect_nulls min max sum sumWithOverflow groupBitAnd groupBitOr
	groupBitXor sumMap minMap maxMap groupArrayArray groupArrayLastArray groupUniqArrayArray groupUniqArrayArrayMap sumMappedArrays
	minMappedArrays maxMappedArrays`)

// checkType checks a type, but not those within it.
func (c Checker) checkType(t *types.Type) error {
	const longestFixedString = 256
	allowedBy := ""
	switch {
	case isNothing(t):
		return errors.New("a table cannot have the type Nothing")
	case t.Kind == types.KindMap && t.Elems[0].IsNullable():
		return errors.New("the key of a Map cannot be Nullable")
	case t.Zone != "":
		_, err := calendar.LoadZone(t.Zone)
		return err
	case t.Aggregate != nil:
		if t.Label != "" && !slices.ContainsFunc(simpleAggregates, func(name string) bool { return strings.EqualFold(name, t.Aggregate.Name) }) {
			return fmt.Errorf("a SimpleAggregateFunction cannot have the function %s", t.Aggregate.Name)
		}
		if !registry.Exists(t.Aggregate.Name) {
			return errs.UnlessUnsupported(function.NotFound("aggregate function", t.Aggregate.Name, registry.Names()))
		}
		if _, err := registry.Merging(c.Binder.Env, t); errs.UnlessUnsupported(err) != nil {
			return err
		}
	case t.Kind == types.KindLowCardinality && !t.Bare().IsString() && t.Bare().Kind != types.KindUUID:
		allowedBy = "allow_suspicious_low_cardinality_types"
	case t.Kind == types.KindFixedString && t.Length > longestFixedString:
		allowedBy = "allow_suspicious_fixed_string_types"
	case t.Kind == types.KindVariant && t.Label == "" && hasSimilar(t.Elems):
		allowedBy = "allow_suspicious_variant_types"
	case t.IsNullable() && t.Bare().Kind == types.KindTuple:
		allowedBy = "allow_experimental_nullable_tuple_type"
	}
	if allowedBy != "" && !c.isOn(allowedBy) {
		return fmt.Errorf("the type %s needs SET %s = 1", t, allowedBy)
	}
	return nil
}

func isNothing(t *types.Type) bool { return t.Kind == types.KindNothing }

// hasSimilar reports whether two of the types have a common one.
func hasSimilar(list []*types.Type) bool {
	for i, t := range list {
		for _, other := range list[:i] {
			if _, err := types.Common(t, other); err == nil {
				return true
			}
		}
	}
	return false
}
