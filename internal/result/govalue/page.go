package govalue

import (
	"database/sql/driver"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/govalue/box"
)

// A Page is one batch of a result, as Go values that are read once, row by row.
type Page struct {
	next, rows uint
	direct     box.Table // has the rows if every value is simply boxed, and else none
	columns    []column
}

// NewPage copies a batch, with a converter for each column.
func NewPage(a *vector.Arena, batch vector.Batch, converters []*Converter) Page {
	page := Page{rows: uint(batch.Rows), columns: make([]column, len(converters))}
	boxed := make([]box.Column, 0, len(converters))
	for i, converter := range converters {
		c := &page.columns[i]
		if *c = converter.convert(a, batch.Columns[i]); c.loose == nil && c.codes == nil && c.nulls == nil {
			boxed = append(boxed, c.boxed)
		}
	}
	if len(boxed) == len(converters) {
		page.direct = box.NewTable(boxed, batch.Rows)
	}
	return page
}

// Next fills dest with the next row, and reports whether there was one.
func (p *Page) Next(dest []driver.Value) bool {
	if p.next == p.rows {
		return false
	}
	for i := range p.columns {
		dest[i] = p.columns[i].at(int(p.next))
	}
	p.next++
	return true
}

// TryNext is a Next that is small enough to be inlined, and declines pages with NULLs, dictionaries or composites.
func (p *Page) TryNext(dest []driver.Value) bool {
	if !p.direct.Row(dest, p.next) {
		return false
	}
	p.next++
	return true
}
