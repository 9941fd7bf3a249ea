package infile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/storage/fromparquet"
)

// parquet takes columns by name. One that a file lacks has its type's default.
type parquet struct{ settings *settings.Settings }

func (parquet) describe(f file, columns []input.Column) ([]input.Column, float64, error) {
	reader, err := fromparquet.Open(f, f.size)
	if err != nil {
		return nil, 0, err
	}
	if columns == nil {
		for i, name := range reader.Names {
			columns = append(columns, input.Column{Name: name, Type: reader.Types[i]})
		}
	}
	return columns, float64(reader.Rows()), nil
}

func (p parquet) read(f file, columns []input.Column, emit func(input.Block) error) error {
	reader, err := fromparquet.Open(f, f.size)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(columns, func(c input.Column) bool { return indexOf(reader.Names, c.Name) >= 0 }) {
		return errors.New("it has none of the structure's columns, but " + strings.Join(reader.Names, ", "))
	}
	var stored, wanted []int // the same columns, as the file and as the query count them
	for i, column := range columns {
		if at := indexOf(reader.Names, column.Name); at >= 0 && !column.Unused {
			stored, wanted = append(stored, at), append(wanted, i)
		}
	}
	for batch, err := range reader.Batches(stored) {
		if err != nil {
			return err
		}
		block := input.Block{Batch: vector.Batch{Rows: batch.Rows}}
		for i, column := range columns {
			var values vector.Vector = vector.Repeat(vector.Default(column.Type), batch.Rows)
			if at := slices.Index(wanted, i); at >= 0 {
				if values, err = p.convert(batch.Columns[at], reader.Types[stored[at]], column.Type); err != nil {
					return fmt.Errorf("column %s: %w", column.Name, err)
				}
			}
			block.Columns = append(block.Columns, values)
		}
		if err := emit(block); err != nil {
			return err
		}
	}
	return nil
}

func indexOf(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

// convert casts, and makes the default of a NULL that the type lacks.
func (p parquet) convert(v vector.Vector, from, to *types.Type) (vector.Vector, error) {
	if from.Equal(to) {
		return v, nil
	}
	convert, err := cast.New(from, to, cast.Plain, p.settings.SessionZone)
	if err != nil {
		return nil, err
	}
	if to.HoldsNull() {
		return convert(nil, v)
	}
	var present []uint32
	positions := make([]uint32, v.Len()) // among the default and the present values
	for row := range positions {
		if !vector.IsNull(v, row) {
			present = append(present, uint32(row))
			positions[row] = uint32(len(present))
		}
	}
	converted, err := convert(nil, v.Take(nil, present))
	if err != nil {
		return nil, err
	}
	all := vector.Clone(to, vector.Default(to))
	all.Append(converted)
	return all.Take(nil, positions), nil
}
