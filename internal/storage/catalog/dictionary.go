package catalog

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/parse"
)

// defineDictionary gives a dictionary the columns that it has as a table: the key, the bounds of a
// range, and then the attributes.
func (t *Table) defineDictionary(create *parse.CreateDictionary) error {
	body, err := parse.DictionaryBody(create.Body)
	if err != nil { // whose message could quote a secret
		t.unreadable = errs.Unsupported("dictionary %s has a definition that cannot be parsed", t)
		return nil
	}
	leading := slices.Clone(body.PrimaryKey)
	if body.RangeMin != "" {
		leading = append(leading, body.RangeMin, body.RangeMax)
	}
	columns := make([]parse.ColumnDef, len(leading))
	for _, attribute := range body.Attributes {
		column := parse.ColumnDef{Name: attribute.Name, Type: attribute.Type}
		switch at := slices.Index(leading, column.Name); {
		case at < 0:
			columns = append(columns, column)
		case at >= len(body.PrimaryKey):
			if inner, ok := strings.CutPrefix(column.Type, "Nullable("); ok { // an open end has an extreme value
				column.Type = strings.TrimSuffix(inner, ")")
			}
			columns[at] = column
		case hasSimpleKey(body.Layout.Kind):
			columns[at] = parse.ColumnDef{Name: column.Name, Type: "UInt64"}
		default:
			columns[at] = column
		}
	}
	if len(body.PrimaryKey) == 0 || slices.ContainsFunc(columns, func(c parse.ColumnDef) bool { return c.Name == "" }) {
		return errs.Corrupt("its key or range is not among its columns")
	}
	t.Kind, t.Dictionary, t.Comment = Dictionary, body, body.Comment
	return t.setColumns(columns)
}

// hasSimpleKey reports whether a layout's key is a UInt64, whatever type it is declared with.
func hasSimpleKey(layout string) bool {
	return slices.Contains([]string{"FLAT", "HASHED", "SPARSE_HASHED", "HASHED_ARRAY", "RANGE_HASHED", "CACHE", "SSD_CACHE", "DIRECT"}, layout)
}
