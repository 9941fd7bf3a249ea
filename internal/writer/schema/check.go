package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/parse"
)

// reservedNames are those of the columns that a MergeTree table keeps for itself.
var reservedNames = []string{"_row_exists", "_block_number", "_block_offset"}

func (c Checker) checkColumns(table *catalog.Table) error {
	isInsertable := func(column *catalog.Column) bool { return column.InStar() || column.DefaultKind == parse.Ephemeral }
	if block.StoredNames(table) == nil || !slices.ContainsFunc(table.Columns, isInsertable) {
		return errors.New("a table needs a column that is stored, and one that takes values")
	}
	rows := block.New(c.Binder, table, 0, nil)
	for _, column := range table.Columns {
		if table.Kind == catalog.MergeTree && slices.Contains(reservedNames, column.Name) {
			return fmt.Errorf("column %s: the engine keeps that name for itself", column.Name)
		}
		if column.Type.Kind == types.KindArray && slices.ContainsFunc(table.Columns, block.IsMemberOf(column.Name)) {
			return fmt.Errorf("column %s has the name of a Nested, whose sizes would lie in the same file", column.Name)
		}
		if table.Kind != catalog.MergeTree && column.TTL != nil {
			return fmt.Errorf("column %s: the engine %s has no TTL", column.Name, table.EngineName)
		}
		if hasSubquery(column.Default) {
			return fmt.Errorf("column %s: its expression cannot have a subquery", column.Name)
		}
		if _, err := rows.Columns([]string{column.Name}); errs.UnlessUnsupported(err) != nil {
			return err
		}
		if err := c.checkConstantDefault(table, column); errs.UnlessUnsupported(err) != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return rows.CheckConstraints()
}

// checkConstantDefault finds a literal that is no value of its column's type.
func (c Checker) checkConstantDefault(table *catalog.Table, column *catalog.Column) error {
	if _, ok := column.Default.(*parse.Literal); !ok {
		return nil
	}
	_, err := block.New(c.Binder, table, 1, nil).Columns([]string{column.Name})
	return err
}

func hasSubquery(e parse.Expr) (found bool) {
	parse.Walk(e, func(e parse.Expr) bool {
		_, is := e.(*parse.Subquery)
		found = found || is
		return !found
	})
	return found
}

func (c Checker) checkSharding(table *catalog.Table) error {
	const position = 3
	if table.Kind != catalog.Distributed || len(createOf(table).Engine.Args) <= position {
		return nil
	}
	key, err := c.empty(table).Bind(createOf(table).Engine.Args[position])
	if err != nil {
		return fmt.Errorf("the sharding key: %w", err)
	}
	if t := key.Type(); t.IsNullable() || !isCounted(t.Bare()) {
		return fmt.Errorf("the sharding key is a %s, and must be an integer", t)
	}
	return nil
}

// isCounted reports whether a type's values are integers underneath.
func isCounted(t *types.Type) bool {
	return t.IsInteger() || t.IsEnum() || t.IsDate() || t.Kind == types.KindDateTime || t.Kind == types.KindIPv4
}

func checkEngineColumns(table *catalog.Table) error {
	engine := table.Engine
	for _, name := range append([]string{engine.Version, engine.IsDeleted, engine.Sign}, engine.Summed...) {
		column := table.Column(name)
		if name != "" && (column == nil || !block.IsStored(&column.ColumnDef)) && !slices.ContainsFunc(table.Columns, block.IsMemberOf(name)) {
			return fmt.Errorf("the engine names an %w", errs.Unknown("column", name, block.StoredNames(table)))
		}
	}
	for name, want := range map[string]*types.Type{engine.Sign: types.Int8, engine.IsDeleted: types.UInt8} {
		if column := table.Column(name); column != nil && (column.Type.IsEnum() || column.Type.Storage() != want) {
			return fmt.Errorf("the engine needs the column %s to be %s", name, want)
		}
	}
	if version := table.Column(engine.Version); version != nil && !isVersion(version.Type) {
		return fmt.Errorf("the version %s is a %s, and must be a number, a date or a time", version.Name, version.Type)
	}
	for _, name := range engine.Summed {
		allowed := table.SwitchedOn("allow_"+strings.ToLower(string(engine.Family))+"_columns_in_partition_or_order_key", false)
		if slices.Contains(KeyColumns(table), name) && !allowed {
			return fmt.Errorf("column %s is in a key, so the engine cannot sum it", name)
		}
	}
	return nil
}

func isVersion(t *types.Type) bool {
	return t.IsInteger() || t.IsFloat() || t.IsDate() || t.IsDateTime()
}

// checkDimensions refuses columns of which an AggregatingMergeTree would keep an arbitrary value.
func checkDimensions(table *catalog.Table) error {
	isAggregate := func(column *catalog.Column) bool {
		return column.Type.Aggregate != nil
	}
	if table.Engine.Family != catalog.Aggregating || table.SwitchedOn("allow_dimensions_outside_sorting_key", false) ||
		!slices.ContainsFunc(table.Columns, isAggregate) {
		return nil
	}
	for _, column := range table.Columns {
		if column.InStar() && !isAggregate(column) && !slices.Contains(KeyColumns(table), column.Name) {
			return fmt.Errorf("column %s is neither in a key nor an aggregate, so merges would keep any one of its values; "+
				"that needs SETTINGS allow_dimensions_outside_sorting_key = 1", column.Name)
		}
	}
	return nil
}

func (c Checker) checkIndexes(table *catalog.Table) error {
	rows, names := c.empty(table), map[string]bool{}
	for _, index := range table.Indexes {
		if names[index.Name] {
			return fmt.Errorf("index %s is defined twice", index.Name)
		}
		names[index.Name] = true
		key, err := rows.EvaluateAll(index.Key.Exprs)
		if errs.UnlessUnsupported(err) != nil {
			return fmt.Errorf("index %s: %w", index.Name, err)
		}
		if err == nil {
			if err := checkIndexKey(index.IndexDef, key); err != nil {
				return err
			}
		}
	}
	return checkLayout(table)
}

func checkIndexKey(index parse.IndexDef, key []pack.Column) error {
	kind := strings.ToLower(index.Type.Name)
	if kind == "text" && !strings.Contains(parse.FormatList(index.Type.Args), "tokenizer") {
		return fmt.Errorf("index %s needs a tokenizer", index.Name)
	}
	for _, column := range key {
		isText := column.Type.Contains((*types.Type).IsString)
		isState := column.Type.Kind == types.KindAggregateFunction
		if kind == "text" && !isText || kind == "minmax" && isState || strings.HasSuffix(kind, "bf_v1") && column.Type.Contains((*types.Type).IsNullable) {
			return fmt.Errorf("index %s: %s cannot index the type %s", index.Name, kind, column.Type)
		}
	}
	_, err := pack.NewIndex(index, key)
	return asFault(err)
}

func checkLayout(table *catalog.Table) error {
	granule, _ := settings.ParseSize(table.Settings["index_granularity_bytes"]) // LayoutOf reports a bad one
	least, _ := settings.ParseSize(cmp.Or(table.Settings["min_index_granularity_bytes"], "1024"))
	if granule > 0 && granule < least {
		return fmt.Errorf("index_granularity_bytes must be 0, or at least %d", least)
	}
	_, err := pack.LayoutOf(table)
	return err
}

func (c Checker) checkProjections(table *catalog.Table) error {
	names := map[string]bool{}
	for _, projection := range createOf(table).Projections {
		if names[projection.Name] {
			return fmt.Errorf("projection %s is defined twice", projection.Name)
		}
		names[projection.Name] = true
		if err := errs.UnlessUnsupported(c.checkProjection(table, projection)); err != nil {
			return fmt.Errorf("projection %s: %w", projection.Name, err)
		}
	}
	const setting = "deduplicate_merge_projection_mode"
	if len(names) > 0 && table.Engine.Family != catalog.Plain && cmp.Or(table.Settings[setting], "throw") == "throw" {
		return fmt.Errorf("a %s can have projections only if its setting %s is 'drop' or 'rebuild'", table.EngineName, setting)
	}
	return nil
}

func (c Checker) checkProjection(table *catalog.Table, projection parse.NamedText) error {
	syntax := catalog.ProjectionQuery(projection.Text)
	if syntax == nil {
		if strings.HasPrefix(projection.Text, "(") {
			return errors.New("it is not a SELECT")
		}
		return nil
	}
	syntax.From = &parse.Table{Name: NameOf(table)}
	rows := c.empty(table).Generated(block.Virtual(0, "", "")...)
	if _, err := c.Runner.With(NameOf(table), rows).Describe(syntax); err != nil {
		return err
	}
	if syntax.OrderBy == nil && syntax.GroupBy == nil && !slices.ContainsFunc(syntax.Columns, hasAggregate) {
		return errors.New("it needs ORDER BY, or to aggregate")
	}
	return nil
}

func hasAggregate(e parse.Expr) bool { return findCall(e, registry.Exists) != "" }

// findCall returns the name of a function within e that matches, or "".
func findCall(e parse.Expr, matches func(name string) bool) (found string) {
	parse.Walk(e, func(e parse.Expr) bool {
		if call, ok := e.(*parse.Call); ok && found == "" && matches(call.Name) {
			found = call.Name
		}
		return found == ""
	})
	return found
}

// checkNewElements makes the checks that a setting can lift, which must not be repeated later without it.
func (c Checker) checkNewElements(table *catalog.Table, added parse.Schema, rules []parse.TTLRule) error {
	for _, index := range added.Indexes {
		if err := c.checkNewKey(parse.KeyElements(index.Expr)); err != nil {
			return fmt.Errorf("index %s: %w", index.Name, err)
		}
	}
	for _, column := range added.Columns {
		if column.TTL != nil {
			rules = append(slices.Clip(rules), parse.TTLRule{Expr: column.TTL})
		}
	}
	for _, rule := range rules {
		if err := c.checkNewTTL(table, rule.Expr); err != nil {
			return err
		}
	}
	return nil
}
