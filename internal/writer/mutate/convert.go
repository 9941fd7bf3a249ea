package mutate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

// Convert returns rows as a block of the table that an ALTER has made. Of the commands, it carries
// out those that drop, clear, rename or retype columns. It reports whether the part's files change.
func (m Mutator) Convert(b *block.Block, to *catalog.Table, commands []parse.Command) (_ *block.Block, changed bool, err error) {
	columns, err := b.Columns(b.GivenNames())
	if err != nil {
		return nil, false, err
	}
	var retyped, cleared []string
	for _, command := range commands {
		isNamed := func(column pack.Column) bool {
			owner, isMember := encode.NestedOwner(column.Name, column.Type)
			return column.Name == command.Name || isMember && owner == command.Name && command.Verb != "RENAME" && command.Verb != "MODIFY"
		}
		at := slices.IndexFunc(columns, isNamed)
		if command.Object != "COLUMN" || command.Verb == "MATERIALIZE" || at < 0 {
			continue
		}
		switch changed = true; command.Verb {
		case "RENAME":
			columns[at].Name = command.NewName
		case "MODIFY":
			retyped = append(retyped, command.Name)
		case "CLEAR":
			cleared = append(cleared, command.Name)
			fallthrough
		default:
			columns = slices.DeleteFunc(columns, isNamed)
		}
	}
	given := map[string]block.Input{}
	if to.Kind != catalog.MergeTree { // whose old rows get no DEFAULT
		for _, name := range block.StoredNames(to) {
			zeros, err := block.Zeros(to.Column(name).Type, b.Rows)
			if err != nil {
				return nil, false, err
			}
			given[name] = block.Input{Values: zeros}
		}
	}
	for _, column := range columns {
		switch now := to.Column(column.Name); {
		case now == nil || !block.IsStored(&now.ColumnDef):
		case slices.Contains(retyped, column.Name):
			converted := values.NewColumn(m.Binder, now.Type, false)
			if err := converted.AddVector(cmp.Or(b.Written[column.Name], column.Type), column.Values); err != nil {
				return nil, false, fmt.Errorf("column %s: %w", column.Name, err)
			}
			given[column.Name] = block.Input{Values: converted.Values, Given: converted.Given}
		default:
			given[column.Name] = block.Input{Values: column.Values}
		}
	}
	if b, err = block.New(m.Binder, to, b.Rows, given).With(); err == nil && dependents(to, cleared) != nil {
		b, err = recompute(b, dependents(to, to.ColumnNames())) // all of them, as in ClickHouse
	}
	return b, changed, err
}
