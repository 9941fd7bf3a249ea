package box

import "database/sql/driver"

// A Table is columns side by side. The zero value has no rows.
type Table struct {
	columns []Column
	rows    uint
}

// NewTable takes over columns that have the given number of values each.
func NewTable(columns []Column, rows int) Table {
	for i := range columns {
		if rows > 0 {
			columns[i].At(rows - 1) // checks the bounds once for all calls of Row
		}
	}
	return Table{columns, uint(rows)}
}

// Row fills dest with the values of a row, and reports whether there is such a row.
func (t *Table) Row(dest []driver.Value, row uint) bool {
	if row >= t.rows {
		return false
	}
	columns := t.columns
	for i := range columns {
		columns[i].put(&dest[i], row)
	}
	return true
}
