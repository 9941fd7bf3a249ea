package schema

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/dictsource"
	"github.com/mergetree/mergetree/parse"
)

var (
	// timelessLayouts need no LIFETIME.
	timelessLayouts = []string{"DIRECT", "COMPLEX_KEY_DIRECT"}
	polygonLayouts  = []string{"POLYGON", "POLYGON_SIMPLE", "POLYGON_INDEX_EACH", "POLYGON_INDEX_CELL", "NAIVE_BAYES"}
)

// Dictionary respells and checks a new dictionary, but for its source, which a server too reads only when it is used.
func (c Checker) Dictionary(name parse.TableName, create *parse.CreateDictionary) error {
	body, err := parse.DictionaryBody(create.Body)
	switch {
	case err != nil:
		return err
	case body.Source.Kind == "":
		return errors.New("a dictionary needs a SOURCE")
	case body.Layout.Kind == "":
		return errors.New("a dictionary needs a LAYOUT")
	case body.Lifetime == nil && !slices.Contains(timelessLayouts, body.Layout.Kind):
		return errors.New("a dictionary needs a LIFETIME")
	}
	create.Body = parse.FormatDictionary(body)
	table, err := c.Describe(name, create)
	if err == nil && !slices.Contains(polygonLayouts, body.Layout.Kind) {
		_, err = dictsource.Define(c.Binder, table)
	}
	return asFault(err)
}

// Dependencies returns the tables that a server has to load before it can load a definition.
func (c Checker) Dependencies(name parse.TableName, definition parse.Statement) (names []parse.TableName) {
	if create, ok := definition.(*parse.CreateTable); ok {
		for _, column := range create.Columns {
			names = append(names, c.dictionariesOf(column.Default)...)
		}
	}
	if _, ok := definition.(*parse.CreateDictionary); !ok {
		return names
	}
	table, err := c.Describe(name, definition)
	if err != nil || table.Dictionary == nil || table.Dictionary.Source.Kind != "CLICKHOUSE" {
		return nil
	}
	database, options := dictsource.Database(table), table.Dictionary.Source.Values
	if parsed, err := parse.Parse(options["QUERY"]); err == nil {
		syntax, _ := parsed.Statement.(parse.Query)
		eachTable(syntax, func(source *parse.TableName) {
			names = append(names, parse.TableName{Database: cmp.Or(source.Database, database), Table: source.Table})
		})
	}
	return append(names, parse.TableName{Database: database, Table: options["TABLE"]})
}

// dictionariesOf returns the dictionaries and Join tables that a resolved expression uses.
func (c Checker) dictionariesOf(e parse.Expr) (names []parse.TableName) {
	parse.Walk(e, func(e parse.Expr) bool {
		if call, ok := e.(*parse.Call); ok {
			if database, table, ok := strings.Cut(dictionaryOf(c.Binder.Env.Functions.Find(call.Name), call), "."); ok {
				names = append(names, parse.TableName{Database: database, Table: table})
			}
		}
		return true
	})
	return names
}
