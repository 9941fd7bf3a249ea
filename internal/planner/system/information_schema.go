package system

import (
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/parse"
)

// schemaViews define information_schema over the system tables. Every column has an alias.
var schemaViews = map[string]string{
	"schemata": `SELECT name AS catalog_name, name AS schema_name, 'default' AS schema_owner FROM system.databases`,
	"tables": `SELECT database AS table_catalog, database AS table_schema, name AS table_name,
		if(engine LIKE '%View', 'VIEW', 'BASE TABLE') AS table_type, total_rows AS table_rows, total_bytes AS data_length,
		toNullable('utf8mb4_0900_ai_ci') AS table_collation, toNullable(comment) AS table_comment FROM system.tables`,
	"views": `SELECT database AS table_catalog, database AS table_schema, name AS table_name, as_select AS view_definition,
		'NONE' AS check_option FROM system.tables WHERE engine LIKE '%View'`,
	"columns": `SELECT database AS table_catalog, database AS table_schema, table AS table_name, name AS column_name,
		position AS ordinal_position, default_expression AS column_default,
		if(type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%', '1', '0') AS is_nullable, type AS data_type,
		character_octet_length AS character_maximum_length, character_octet_length AS character_octet_length,
		numeric_precision AS numeric_precision, numeric_precision_radix AS numeric_precision_radix,
		numeric_scale AS numeric_scale, datetime_precision AS datetime_precision,
		toNullable(transform(default_kind, ['DEFAULT', 'MATERIALIZED', 'ALIAS'], ['DEFAULT_GENERATED', 'STORED GENERATED', 'VIRTUAL GENERATED'], '')) AS extra,
		comment AS column_comment, type AS column_type, if(is_in_primary_key, 'PRI', '') AS column_key FROM system.columns`,
	"key_column_usage": `SELECT 'def' AS constraint_catalog, database AS constraint_schema, toNullable('PRIMARY') AS constraint_name,
		'def' AS table_catalog, database AS table_schema, table AS table_name, toNullable(name) AS column_name,
		toUInt32(1) AS ordinal_position FROM system.columns WHERE is_in_primary_key`,
	"statistics": `SELECT 'def' AS table_catalog, database AS table_schema, table AS table_name, toInt32(1) AS non_unique,
		database AS index_schema, toNullable(name) AS index_name, toUInt32(1) AS seq_in_index, toNullable(expr) AS column_name,
		type AS index_type FROM system.data_skipping_indices`,
}

// schemaView returns a view of information_schema, which has each column in both cases.
func (t Tables) schemaView(name string) (*bind.Generated, error) {
	text, ok := schemaViews[strings.ToLower(name)]
	if !ok {
		return nil, errs.Unsupported("%w", errs.Unknown("view of information_schema", name, slices.Sorted(maps.Keys(schemaViews))))
	}
	if t.Env.Settings.MySQL {
		text = strings.Replace(text, "'1', '0') AS is_nullable", "'YES', 'NO') AS is_nullable", 1)
	}
	parsed, err := parse.Parse(text)
	if err != nil {
		return nil, err
	}
	query := parsed.Statement.(*parse.Select)
	for _, column := range query.Columns {
		lower := column.(*parse.Aliased).Name
		query.Columns = append(query.Columns, &parse.Aliased{Expr: &parse.Ident{Parts: []string{lower}}, Name: strings.ToUpper(lower)})
	}
	view := &bind.Generated{Query: query}
	if strings.EqualFold(name, "tables") {
		tableType, err := types.Parse("Enum8('BASE TABLE' = 1, 'VIEW' = 2)")
		view.FormerEnums = map[string]*types.Type{"table_type": tableType}
		return view, err
	}
	return view, nil
}
