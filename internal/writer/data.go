package writer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// insertData inserts the text after FORMAT.
func (r *run) insertData(table *catalog.Table, insert *parse.Insert) error {
	if insert.Data == "" {
		return errors.New("the INSERT has no rows; to give them later, prepare it in a transaction")
	}
	format, err := input.Find(insert.Format)
	if err != nil {
		return err
	}
	names, given, err := r.inputs(table, insert.Columns, true)
	if err != nil {
		return err
	}
	columns, rows := make([]input.Column, len(names)), 0
	for i, name := range names {
		columns[i] = input.Column{Name: name, Type: table.Column(name).Type}
	}
	err = input.Read(strings.NewReader(insert.Data), format, columns, r.binder.Env.Settings, func(block input.Block) error {
		for i, name := range names {
			given[name].AddGiven(block.Columns[i], block.Given[i])
		}
		rows += block.Rows
		return nil
	})
	if err != nil {
		return fmt.Errorf("in the data, %w", err)
	}
	return r.insertGiven(table, rows, given)
}
