package pack

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A columnsWriter writes the stored columns, as a Wide or as a Compact part has them.
type columnsWriter interface {
	// write takes a block, with the first row of each of its granules and then its number of rows.
	write(columns []Column, bounds []int) error
	// finish adds the final marks.
	finish()
	streams() []*markedStream
}

type wideColumns []*wideColumn

type wideColumn struct {
	*encode.Column
	own      []*markedStream
	adaptive bool
	started  bool
}

func newWideColumns(layout Layout, columns []Column) (all wideColumns) {
	met := map[string]bool{}
	for _, column := range columns {
		c, byName := &wideColumn{adaptive: layout.adaptive()}, map[string]*markedStream{}
		borrowed := "" // the sizes of a Nested, which its first member writes
		if nested, ok := encode.NestedOwner(column.Name, column.Type); ok && layout.SharesSizes {
			if met[nested] {
				borrowed = part.Escape(nested) + ".size0"
			}
			met[nested] = true
		}
		c.Column = encode.NewColumn(column.Name, column.Type, layout.Options, func(name string) *encode.Stream {
			if name == borrowed {
				return new(encode.Stream)
			}
			if byName[name] == nil {
				byName[name] = newStream(part.StreamFile(name), ".bin", layout.marksSuffix(false), layout.compressor(column.Name))
				c.own = append(c.own, byName[name])
			}
			return &byName[name].Stream
		})
		all = append(all, c)
	}
	return all
}

func (all wideColumns) write(columns []Column, bounds []int) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range all {
		group.Go(func() error {
			return errs.Guard(func() error {
				c.write(columns[i].Values, bounds)
				return nil
			})
		})
	}
	return group.Wait()
}

func (c *wideColumn) write(values vector.Vector, bounds []int) {
	e := c.Encoder(values)
	if !c.started {
		c.started = true
		e.Prefix()
	}
	for g := range len(bounds) - 1 {
		c.mark(bounds[g+1] - bounds[g])
		e.Rows(bounds[g], bounds[g+1])
	}
}

func (c *wideColumn) mark(rows int) {
	for _, s := range c.own {
		if s.mark(); c.adaptive {
			s.marks.addNumber(rows)
		}
	}
}

func (all wideColumns) finish() {
	for _, c := range all {
		if c.adaptive {
			c.mark(0)
		}
	}
}

func (all wideColumns) streams() (list []*markedStream) {
	for _, c := range all {
		list = append(list, c.own...)
	}
	return list
}

type compactColumns struct {
	data        *markedStream
	columns     []*encode.Column
	compressors []frame.Method
}

func newCompactColumns(layout Layout, columns []Column) *compactColumns {
	c := &compactColumns{data: newStream("data", ".bin", layout.marksSuffix(true), frame.LZ4)}
	open := func(string) *encode.Stream { return &c.data.Stream }
	for _, column := range columns {
		c.columns = append(c.columns, encode.NewColumn(column.Name, column.Type, layout.Options, open))
		c.compressors = append(c.compressors, layout.compressor(column.Name))
	}
	return c
}

func (c *compactColumns) write(columns []Column, bounds []int) error {
	encoders := make([]encode.Encoder, len(columns))
	for i, column := range columns {
		encoders[i] = c.columns[i].Encoder(column.Values)
	}
	for g := range len(bounds) - 1 {
		for i, e := range encoders {
			c.data.mark()
			e.Prefix()
			e.Rows(bounds[g], bounds[g+1])
			c.data.compress = c.compressors[i]
			c.data.flush()
		}
		c.data.marks.addNumber(bounds[g+1] - bounds[g])
	}
	return nil
}

func (c *compactColumns) finish() {
	for range c.columns {
		c.data.mark()
	}
	c.data.marks.addNumber(0)
}

func (c *compactColumns) streams() []*markedStream { return []*markedStream{c.data} }
