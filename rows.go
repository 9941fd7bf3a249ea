package mergetree

import (
	"database/sql/driver"
	"fmt"
	"io"
	"reflect"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/govalue"
	"github.com/mergetree/mergetree/internal/session"
)

type rows struct {
	result        *session.Rows[govalue.Page]
	converters    []*govalue.Converter
	widenIntegers bool
	stats         *Stats
	page          govalue.Page
}

var (
	_ driver.RowsNextResultSet              = (*rows)(nil)
	_ driver.RowsColumnTypeDatabaseTypeName = (*rows)(nil)
	_ driver.RowsColumnTypeScanType         = (*rows)(nil)
	_ driver.RowsColumnTypeNullable         = (*rows)(nil)
	_ driver.RowsColumnTypePrecisionScale   = (*rows)(nil)
)

func (r *rows) preparer(header session.Header) (session.Prepare[govalue.Page], error) {
	converters, err := convertersFor(header, r.widenIntegers)
	r.converters = converters
	return func(a *vector.Arena, batch vector.Batch) (govalue.Page, error) {
		return govalue.NewPage(a, batch, converters), nil
	}, err
}

func convertersFor(header session.Header, widenIntegers bool) (converters []*govalue.Converter, err error) {
	converters = make([]*govalue.Converter, len(header.Types))
	for i, t := range header.Types {
		if converters[i], err = govalue.New(t, govalue.Options{Zone: header.Zone, WidenIntegers: widenIntegers}); err != nil {
			return nil, fmt.Errorf("column %s: %w", header.Names[i], err)
		}
	}
	return converters, nil
}

// Next runs in the one goroutine that more cores cannot help, so its usual case calls nothing.
func (r *rows) Next(dest []driver.Value) error {
	if r.page.TryNext(dest) {
		return nil
	}
	return r.nextOfAnyPage(dest)
}

func (r *rows) nextOfAnyPage(dest []driver.Value) (err error) {
	for !r.page.Next(dest) {
		if r.page, err = r.result.Next(); err != nil {
			return err
		}
	}
	return nil
}

func (r *rows) Close() error {
	*r.stats = r.result.Close()
	return nil
}

// HasNextResultSet reports whether the row of WITH TOTALS is yet to come.
func (r *rows) HasNextResultSet() bool { return r.result.HasTotals() }

func (r *rows) NextResultSet() error {
	if !r.HasNextResultSet() {
		return io.EOF
	}
	r.page = govalue.Page{}
	return r.result.NextTotals()
}

func (r *rows) Columns() []string                       { return r.result.Names }
func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.result.Types[i].String() }
func (r *rows) ColumnTypeScanType(i int) reflect.Type   { return r.converters[i].ScanType }

func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) {
	t := r.result.Types[i]
	return t.IsNullable() || t.Kind == types.KindVariant || t.Kind == types.KindDynamic, true
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.result.Types[i].Bare()
	if t.Kind == types.KindArray {
		t = t.Elem() // like clickhouse-go, look through one wrapper only
	}
	switch t.Kind {
	case types.KindDecimal:
		return int64(t.Precision), int64(t.Scale), true
	case types.KindDateTime64:
		return int64(t.Scale), 0, true
	}
	return 0, 0, false
}
