// Package toarrow converts results to Arrow's record batches, and writes those as Arrow files and
// streams. docs/command.md has the table of types.
package toarrow

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Converter makes the record batches of one result. It is safe for concurrent use.
type Converter struct {
	Schema  *arrow.Schema
	columns []mapping
}

// NewConverter returns the converter of a result with the given columns.
func NewConverter(names []string, columnTypes []*types.Type, options text.Options) (*Converter, error) {
	c, fields := &Converter{}, make([]arrow.Field, len(names))
	for i, name := range names {
		column, err := mapType(columnTypes[i], options)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
		c.columns, fields[i] = append(c.columns, column), column.field(name)
	}
	c.Schema = arrow.NewSchema(fields, nil)
	return c, nil
}

// Convert returns a record batch that shares memory with the batch, which must never change.
// The garbage collector frees it, whether or not it is released.
func (c *Converter) Convert(batch vector.Batch) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(c.columns))
	for i, column := range c.columns {
		data, err := column.convert(vector.Flatten(nil, batch.Columns[i]))
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", c.Schema.Field(i).Name, err)
		}
		arrays[i] = array.MakeFromData(data)
	}
	return array.NewRecordBatch(c.Schema, arrays, int64(batch.Rows)), nil
}
