package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/parse"
)

// Show answers SHOW with a query on the system tables.
func (d Describer) Show(statement *parse.Show) (*bind.Query, error) {
	database := cmp.Or(statement.From.Database, d.Env.Database)
	if statement.Kind != parse.ShowDatabases {
		if err := system.CheckDatabase(d.Context, d.Catalog, database); err != nil {
			return nil, err
		}
	}
	if statement.Where == nil { // which could ask about other databases
		d.Generated = system.Tables{Binder: d.Binder, Only: database}.Find
	}
	sql, err := d.showSQL(statement, database)
	if err != nil {
		return nil, err
	}
	parsed, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	query := parsed.Statement.(*parse.Select)
	for _, condition := range []parse.Expr{statement.Like, statement.Where} {
		if condition != nil {
			query.Where = &parse.Call{Name: "and", Args: []parse.Expr{query.Where, condition}}
		}
	}
	query.Limit = statement.Limit
	return d.Query(query)
}

// The queries take the names of a database and a table, in quotes.
const (
	columnsSQL = `SELECT name AS field, type, if(type LIKE '%%Nullable%%', 'YES', 'NO') AS "null",
		trim(concat(if(is_in_primary_key, 'PRI ', ''), if(is_in_sorting_key, 'SOR', ''))) AS key,
		nullIf(default_expression, '') AS default, '' AS extra
		FROM system.columns WHERE database = %s AND table = %s ORDER BY field`
	// This one also takes the primary key's expressions, as strings.
	indexesSQL = `SELECT %[2]s AS table, 1 AS non_unique, key_name, seq_in_index, pk_col, collation, 0 AS cardinality,
		NULL AS sub_part, NULL AS packed, NULL AS "null", index_type, '' AS comment, '' AS index_comment, 'YES' AS visible, expression
		FROM (
			SELECT 'PRIMARY' AS key_name, toUInt64(place) AS seq_in_index, pk_col, toNullable('A') AS collation,
				'PRIMARY' AS index_type, '' AS expression
			FROM (SELECT [%[3]s] AS key) ARRAY JOIN key AS pk_col, arrayEnumerate(key) AS place
			UNION ALL
			SELECT name, 1, '', NULL, upper(type), expr FROM system.data_skipping_indices WHERE database = %[1]s AND table = %[2]s
		) WHERE 1 ORDER BY index_type, expression, seq_in_index`
)

// showSQL returns a SELECT that has a WHERE clause.
func (d Describer) showSQL(statement *parse.Show, database string) (string, error) {
	database, table := lex.QuoteString(database), lex.QuoteString(statement.From.Table)
	switch statement.Kind {
	case parse.ShowDatabases:
		return "SELECT name FROM system.databases WHERE 1 ORDER BY name", nil
	case parse.ShowDictionaries:
		return "SELECT name FROM system.dictionaries WHERE database = " + database + " ORDER BY name", nil
	case parse.ShowColumns:
		_, err := d.Describe(&parse.Table{Name: statement.From})
		return fmt.Sprintf(columnsSQL, database, table), err
	case parse.ShowIndexes:
		key, err := d.primaryKey(statement.From)
		return fmt.Sprintf(indexesSQL, database, table, key), err
	}
	if statement.Full {
		return "SELECT name, engine FROM system.tables WHERE database = " + database + " ORDER BY name", nil
	}
	return "SELECT name FROM system.tables WHERE database = " + database + " ORDER BY name", nil
}

// primaryKey lists a key's expressions in quotes. As in ClickHouse, a table without a key has one that is empty.
func (d Describer) primaryKey(name parse.TableName) (string, error) {
	table, err := d.table(name)
	if err != nil || len(table.PrimaryKey.Exprs) == 0 || table.Target.Table != "" {
		return "''", err
	}
	var quoted []string
	for _, e := range table.PrimaryKey.Exprs {
		quoted = append(quoted, lex.QuoteString(secret.Hide(parse.Format(e))))
	}
	return strings.Join(quoted, ", "), nil
}
