package part

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
	"github.com/mergetree/mergetree/serialization"
)

// Expected is what a table can tell of a part whose own lists are lost.
type Expected struct {
	// Columns are those that the part may store, under the names that it would have for them.
	Columns []ExpectedColumn
	// InOrder is set if the part is known to store just those, in that order.
	InOrder bool
	// StateLength is needed to find where an AggregateFunction column ends.
	StateLength serialization.StateLength
}

// An ExpectedColumn has no TypeName if its type in the part is not certain.
type ExpectedColumn struct{ Name, TypeName string }

// recovered stands in for the files that a part has lost.
type recovered struct {
	files  *fileList
	schema *Schema
}

// Recover opens a part whose checksums.txt, count.txt, columns.txt, columns_substreams.txt or
// serialization.json is lost, and works out from the other files what those said. A column that
// they do not prove has no [Column.Type].
func (c *Cache) Recover(ctx context.Context, at Location, expected Expected) (*Part, error) {
	p := &Part{Location: at, cache: c, id: c.lastID.Add(1)}
	files, err := p.loadFiles(ctx)
	if IsDamage(err) {
		files = new(fileList)
		files.sorted, err = listFiles(ctx, p.Dir)
	}
	if err != nil {
		return nil, p.Blame(checksumsFile, err)
	}
	p.recovered, p.fingerprint = &recovered{files: files}, files.fingerprint
	p.marks, p.Compact = markFormatOf(files)
	if p.isEmpty(ctx, files) {
		return p, nil
	}
	if p.recovered.schema, err = p.recoverSchema(ctx, files, expected); err != nil {
		return nil, err
	}
	if p.Rows, err = p.countRows(ctx, files); IsDamage(err) {
		p.Rows, err = p.recoverRows(ctx, files, err)
	}
	if err == nil {
		_, err = p.Granules(ctx)
	}
	return p, err
}

// ListedColumns returns the names and types in columns.txt, whatever the state of the other files.
func (at Location) ListedColumns(ctx context.Context) ([]*Column, error) {
	return (&Part{Location: at}).readList(ctx, columnsFile, parseColumns)
}

// HasChecksums reports whether the part's files can be verified.
func (p *Part) HasChecksums() bool { return p.fingerprint != filehash.Hash{} }

// HasUnverifiedIndexes reports a recovered part without checksums. Its indexes may be damaged too, and
// nothing would show it.
func (p *Part) HasUnverifiedIndexes() bool { return p.recovered != nil && !p.HasChecksums() }

// isEmpty reports a part that is proved to have no rows. Empty data files do not prove it.
func (p *Part) isEmpty(ctx context.Context, files *fileList) bool {
	if files.hashed() {
		return files.confirmsRows(0)
	}
	text, err := p.ReadFile(ctx, countFile)
	return err == nil && string(text) == "0"
}

// confirmsRows reports whether count.txt had the hash of that number.
func (l *fileList) confirmsRows(rows int) bool {
	count, _ := l.find(countFile)
	return count.hash == filehash.Of([]byte(strconv.Itoa(rows)))
}

// recoverRows counts the rows in the marks. If that fails too, it returns the first fault.
func (p *Part) recoverRows(ctx context.Context, files *fileList, fault error) (int, error) {
	for _, data := range files.sorted {
		if !strings.HasSuffix(data.Name, dataExtension) || !p.marks.countsRows() {
			continue
		}
		marks, err := p.loadMarks(ctx, data, cmp.Or(p.recovered.schema.positions, 1), p.ReadFile)
		if err != nil && !IsDamage(err) {
			return 0, err
		}
		if rows, whole := marks.countRows(); whole && !files.hashed() || files.confirmsRows(rows) {
			return rows, nil
		}
	}
	// Old marks count no rows, or too many in the last granule.
	if rows, err := p.measureRows(ctx); err == nil && files.confirmsRows(rows) {
		return rows, nil
	}
	return 0, fault
}

// countRows sums the granules. They are whole if the final mark, and no other, has no rows.
func (m Marks) countRows() (rows int, whole bool) {
	for granule := range m.Len() {
		n := m.rows(granule)
		if n == 0 || n > uint64(min(maxIndex, maxRows-int64(rows))) {
			return rows, n == 0 && granule > 0 && granule == m.Len()-1
		}
		rows += int(n)
	}
	return rows, false
}

// IsRecovered reports whether the part comes from [Cache.Recover].
func (p *Part) IsRecovered() bool { return p.recovered != nil }
