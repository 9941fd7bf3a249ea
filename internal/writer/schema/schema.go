// Package schema makes and alters definitions. It brings them to the form that a server stores,
// and refuses those that ClickHouse refuses. It touches no file.
//
// A definition that needs a function which we lack is accepted. Only a statement that has to
// compute it fails.
package schema

import (
	"cmp"
	"errors"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/parse"
)

// A Checker works on definitions under the settings of one statement.
type Checker struct {
	// Binder is for the expressions of definitions, on which SET has no effect.
	Binder *bind.Binder
	Runner query.Runner
	// Inherits is set if the columns are those of another table, and so need no setting to allow them.
	Inherits bool
}

// isOn reports whether a Boolean setting of the statement is.
func (c Checker) isOn(setting string) bool {
	return c.Runner.Options.IsOn(setting) || c.Inherits && strings.HasPrefix(setting, "allow_")
}

// Describe returns the table that a definition makes.
func (c Checker) Describe(name parse.TableName, definition parse.Statement) (*catalog.Table, error) {
	return c.Binder.Catalog.Describe(c.Binder.Context, name, definition)
}

// NameOf returns a table's name.
func NameOf(table *catalog.Table) parse.TableName {
	return parse.TableName{Database: table.Database, Table: table.Name}
}

// Table completes and checks a new table. The result has a definition of its own.
func (c Checker) Table(name parse.TableName, written parse.CreateTable) (*catalog.Table, error) {
	create, err := Resolve(c, &written)
	if err != nil {
		return nil, err
	}
	allowNullDefaults(create.Columns)
	if create.Columns, err = c.completeColumns(create.Columns); err != nil {
		return nil, err
	}
	if create.AsFunction == nil {
		if err := c.completeStorage(create); err != nil {
			return nil, err
		}
	}
	table, err := c.checked(name, create)
	if err != nil || table.Kind != catalog.MergeTree {
		return table, err
	}
	return table, cmp.Or(c.checkNewKeys(table), checkDimensions(table), c.checkNewElements(table, create.Schema, create.TTL))
}

// checked returns the table of a definition that has no fault.
func (c Checker) checked(name parse.TableName, create *parse.CreateTable) (*catalog.Table, error) {
	table, err := c.Describe(name, create)
	if err != nil {
		return nil, asFault(err)
	}
	checks := []func(*catalog.Table) error{c.checkColumns, c.checkSharding}
	if table.Kind == catalog.MergeTree {
		checks = append(checks, checkEngineColumns, c.checkKeys, c.checkIndexes, c.checkProjections, c.checkTTL)
	}
	for _, check := range checks {
		if err := errs.UnlessUnsupported(check(table)); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func (c Checker) empty(table *catalog.Table) *block.Block { return block.Empty(c.Binder, table) }

func createOf(table *catalog.Table) *parse.CreateTable { return table.Definition.(*parse.CreateTable) }

// asFault rewords what the reader says of a definition, which it takes for damaged or beyond it.
func asFault(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.NewReplacer(errs.ErrCorrupt.Error()+": ", "", errs.ErrUnsupported.Error()+": ", "it cannot have ").Replace(err.Error()))
}
