package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/parse"
)

// KeyColumns returns the columns that decide a row's partition and its place there.
func KeyColumns(table *catalog.Table) []string {
	return slices.Concat(table.SortingKey.Columns, table.PartitionKey.Columns)
}

func (c Checker) checkKeys(table *catalog.Table) error {
	primary, sorting := table.PrimaryKey.Exprs, table.SortingKey.Exprs
	if !isPrefix(primary, sorting) {
		return errors.New("ORDER BY must begin with the PRIMARY KEY")
	}
	for i, e := range slices.Concat(sorting, table.PartitionKey.Exprs) {
		if err := c.checkKeyElement(table, e, i >= len(sorting)); err != nil {
			return fmt.Errorf("the key %s: %w", parse.Format(e), err)
		}
	}
	if table.SampleBy == nil {
		return nil
	}
	if !slices.ContainsFunc(primary, func(e parse.Expr) bool { return parse.Format(e) == parse.Format(table.SampleBy) }) {
		return errors.New("SAMPLE BY must be an element of the primary key")
	}
	sample, err := c.empty(table).Bind(table.SampleBy)
	if err == nil && !sample.Type().IsUnsigned() && table.SwitchedOn("check_sample_column_is_correct", true) {
		err = fmt.Errorf("SAMPLE BY is a %s, and must be an unsigned integer", sample.Type())
	}
	return err
}

func isPrefix(prefix, list []parse.Expr) bool {
	return len(prefix) <= len(list) && parse.FormatList(prefix) == parse.FormatList(list[:len(prefix)])
}

// bindOverStored binds an expression that may use only stored columns.
func (c Checker) bindOverStored(table *catalog.Table, e parse.Expr) (expr.Expr, error) {
	bound, err := c.empty(table).Bind(e)
	if err != nil {
		return nil, err
	}
	for _, column := range expr.Columns(bound) {
		if definition := table.Column(column.Name); !block.IsStored(&definition.ColumnDef) {
			return nil, fmt.Errorf("column %s is %s, so it is not stored", column.Name, definition.DefaultKind)
		}
	}
	return bound, nil
}

func (c Checker) checkKeyElement(table *catalog.Table, e parse.Expr, partitions bool) error {
	bound, err := c.bindOverStored(table, e)
	if err != nil {
		return err
	}
	switch t := bound.Type(); {
	case expr.Columns(bound) == nil:
		return errors.New("it uses no column")
	case pack.IsSemistructured(t) || t.Kind == types.KindAggregateFunction:
		return fmt.Errorf("it cannot have the type %s", t)
	case t.Contains((*types.Type).IsNullable) && !table.SwitchedOn("allow_nullable_key", false):
		return errors.New("it is Nullable, which needs SETTINGS allow_nullable_key = 1")
	case partitions && t.IsFloat() && !table.SwitchedOn("allow_floating_point_partition_key", false):
		return errors.New("it is a float, which needs SETTINGS allow_floating_point_partition_key = 1")
	}
	return nil
}

func (c Checker) checkNewKeys(table *catalog.Table) error {
	for _, e := range table.SortingKey.Exprs {
		column := table.Column(columnName(e))
		if column != nil && column.Type.Aggregate != nil && !c.isOn("allow_suspicious_primary_key") {
			return fmt.Errorf("the key %s is a %s, which needs SET allow_suspicious_primary_key = 1", column.Name, column.Type)
		}
	}
	if table.SwitchedOn("allow_suspicious_indices", false) {
		return c.checkRepeatable(slices.Concat(table.SortingKey.Exprs, table.PartitionKey.Exprs)...)
	}
	return cmp.Or(c.checkNewKey(table.SortingKey.Exprs), c.checkRepeatable(table.PartitionKey.Exprs...))
}

// checkNewKey checks the elements of a sorting key or an index.
func (c Checker) checkNewKey(key []parse.Expr) error {
	seen := map[string]bool{}
	for _, e := range key {
		text := parse.Format(e)
		if seen[text] && !c.isOn("allow_suspicious_indices") {
			return fmt.Errorf("the key has %s twice, which needs SET allow_suspicious_indices = 1", text)
		}
		seen[text] = true
	}
	return c.checkRepeatable(key...)
}

// clockFunctions give one value throughout a query, and another in the next.
var clockFunctions = []string{"now", "now64", "today", "yesterday", "utctimestamp", "current_timestamp", "current_date"}

// checkRepeatable refuses an expression that may give another value for the same row later.
func (c Checker) checkRepeatable(list ...parse.Expr) error {
	varies := func(name string) bool {
		def := c.Binder.Env.Functions.Find(name)
		return slices.Contains(clockFunctions, strings.ToLower(name)) ||
			def != nil && def.Flags&(function.Volatile|function.OnDictionary) != 0 && name != "materialize" && name != "identity"
	}
	for _, e := range list {
		if name := findCall(e, varies); name != "" {
			return fmt.Errorf("%s must be deterministic, and %s is not", parse.Format(e), name)
		}
	}
	return nil
}

// columnName returns "" for anything but a name.
func columnName(e parse.Expr) string {
	if name, ok := e.(*parse.Ident); ok {
		return strings.Join(name.Parts, ".")
	}
	return ""
}

// Uses returns the names of the table's columns that an expression uses.
func Uses(table *catalog.Table, e parse.Expr) []string { return table.KeyOf(e).Columns }

// CheckAlike refuses a table whose parts would not suit another.
func CheckAlike(target, source *catalog.Table) error {
	if target.Kind != catalog.MergeTree || source.Kind != catalog.MergeTree {
		return errors.New("both must be of the MergeTree family")
	}
	names := block.StoredNames(source)
	differs := func(name string) bool {
		column := target.Column(name)
		return column == nil || !block.IsStored(&column.ColumnDef) || !column.Type.Equal(source.Column(name).Type)
	}
	if len(names) != len(block.StoredNames(target)) || slices.ContainsFunc(names, differs) {
		return errors.New("their columns differ")
	}
	spellKeys := func(t *catalog.Table) string {
		return fmt.Sprintln(parse.FormatList(t.PartitionKey.Exprs), ";", parse.FormatList(t.PrimaryKey.Exprs), ";", parse.FormatList(t.SortingKey.Exprs), t.SortingKey.Descending)
	}
	if spellKeys(target) != spellKeys(source) {
		return errors.New("their keys differ")
	}
	have := spellElements(target)
	if slices.ContainsFunc(spellElements(source), func(element string) bool { return !slices.Contains(have, element) }) {
		return errors.New("their indexes or projections differ")
	}
	return nil
}

// spellElements returns a text for each index and projection.
func spellElements(table *catalog.Table) (list []string) {
	add := func(element parse.Schema) {
		list = append(list, parse.FormatCreate(&parse.CreateTable{Schema: element}, parse.OneLine))
	}
	for _, index := range createOf(table).Indexes {
		add(parse.Schema{Indexes: []parse.IndexDef{index}})
	}
	for _, projection := range createOf(table).Projections {
		add(parse.Schema{Projections: []parse.NamedText{projection}})
	}
	return list
}
