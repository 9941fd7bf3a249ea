// Package dictsource turns the definition of a dictionary or a Join table into its structure, and
// into the plan that gives its rows. It never reads from outside the opened place.
package dictsource

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
	"github.com/mergetree/mergetree/parse"
)

// Define returns the structure of a dictionary or a Join table.
func Define(binder *bind.Binder, t *catalog.Table) (*dictionary.Definition, error) {
	d := &dictionary.Definition{Name: t.String()}
	for _, column := range t.Columns {
		if column.Err != nil {
			return nil, column.Err
		}
		if column.DefaultKind != parse.Alias && column.DefaultKind != parse.Ephemeral {
			d.Columns = append(d.Columns, dictionary.Column{Name: column.Name, Type: column.Type, Default: vector.Default(column.Type), IsAttribute: true})
		}
	}
	if t.Kind == catalog.Join {
		return d, defineJoin(d, t.Join)
	}
	if err := cmp.Or(setKey(d, t.Dictionary.PrimaryKey), setLayout(d, t.Dictionary)); err != nil {
		return nil, err
	}
	for _, attribute := range t.Dictionary.Attributes {
		position := d.Position(attribute.Name)
		if attribute.Hierarchical {
			d.Parent = position
		}
		if err := setDefault(binder, &d.Columns[position], attribute.Default); err != nil {
			return nil, fmt.Errorf("the DEFAULT of %s: %w", attribute.Name, err)
		}
	}
	return d, nil
}

func setKey(d *dictionary.Definition, names []string) error {
	for _, name := range names {
		position := d.Position(name)
		if position < 0 {
			return errs.Corrupt("its key %q is not a stored column", name)
		}
		d.Key, d.Columns[position].IsAttribute = append(d.Key, position), false
	}
	return nil
}

func defineJoin(d *dictionary.Definition, rule catalog.JoinRule) error {
	d.IsJoin, d.TakesJoinGet, d.UseNulls = true, rule.Strictness == "ANY" && rule.Kind == "LEFT", rule.UseNulls
	d.TakeLast, d.ListsEveryRow, d.SkipNullKeys = rule.TakeLast, !rule.OneRowPerKey(), !rule.KeepsNullKeys()
	return setKey(d, rule.Keys)
}

func isOn(value string) bool { return value == "1" || strings.EqualFold(value, "true") }

func layoutOf(body *parse.Dictionary) string {
	return strings.TrimPrefix(body.Layout.Kind, "COMPLEX_KEY_")
}

func setLayout(d *dictionary.Definition, body *parse.Dictionary) error {
	options, hasTextKey := body.Layout.Values, len(d.Key) == 1 && d.Columns[0].Type == types.String
	switch layout := layoutOf(body); {
	case body.Layout.Kind == "HASHED":
		d.Order = dictionary.ByHash
	case layout == "FLAT":
		d.TakeLast, d.Order = true, dictionary.ByKey
	case layout == "HASHED" || layout == "SPARSE_HASHED" || layout == "HASHED_ARRAY":
	case layout == "CACHE" || layout == "SSD_CACHE":
		d.TakeLast = true
	case layout == "DIRECT":
		d.TakeLast, d.ListsEveryRow = true, true
	case layout == "RANGE_HASHED" && body.RangeMin != "":
		d.Layout, d.Low, d.High = dictionary.Ranged, d.Position(body.RangeMin), d.Position(body.RangeMax)
		d.TakeLast, d.ListsEveryRow = options["RANGE_LOOKUP_STRATEGY"] == "max", true
		open, stated := options["CONVERT_NULL_RANGE_BOUND_TO_OPEN"]
		d.ZeroIfNull = stated && !isOn(open)
		low, high := &d.Columns[d.Low], &d.Columns[d.High]
		low.IsAttribute, high.IsAttribute = false, false
		if t := low.Type; !t.Equal(high.Type) || !t.IsNumber() && !t.IsDate() && !t.IsDateTime() && !t.IsTime() && !t.IsEnum() {
			return errs.Unsupported("a range from %s to %s", t, high.Type)
		}
	case layout == "IP_TRIE" && hasTextKey:
		d.Layout, d.Columns[0].IsAttribute = dictionary.IPTrie, isOn(options["ACCESS_TO_KEY_FROM_ATTRIBUTES"])
	case layout == "REGEXP_TREE" && hasTextKey:
		d.Layout = dictionary.RegexpTree
		for _, setting := range body.Settings {
			if isOn(parse.Format(setting.Value)) {
				d.RegexpFlags += regexpFlags[setting.Name]
			}
		}
	default:
		return errs.Unsupported("the layout %s", body.Layout.Kind)
	}
	return nil
}

var regexpFlags = map[string]string{"regexp_dict_flag_case_insensitive": "i", "regexp_dict_flag_dotall": "s"}

func setDefault(binder *bind.Binder, column *dictionary.Column, e parse.Expr) error {
	literal, _ := e.(*parse.Literal)
	if e == nil || literal != nil && (literal.Kind == parse.Null || literal.Text == "" && !column.Type.Bare().IsString()) {
		return nil
	}
	value, err := binder.Constant(&parse.Call{Name: "_CAST", Args: []parse.Expr{e, &parse.Literal{Kind: parse.String, Text: column.Type.String()}}})
	if err == nil {
		column.Default = vector.Clone(column.Type, value.Value)
	}
	return err
}
