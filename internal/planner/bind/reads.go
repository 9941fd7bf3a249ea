package bind

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/logtable"
)

// Reads is the versions of all that a statement's rows come from.
type Reads struct {
	tables    []*catalog.Table
	snapshots []*catalog.Snapshot
	files     []tableFiles
	generated bool // a system table is among them
}

type tableFiles struct {
	table *catalog.Table
	*logtable.Snapshot
}

// Reads returns what has been bound so far. More can be added to it.
func (b *Binder) Reads() *Reads { return &b.reads }

// Add includes a definition, and what has been read for it.
func (r *Reads) Add(t *catalog.Table, other *Reads) {
	r.tables = append(append(r.tables, t), other.tables...)
	r.snapshots, r.files = append(r.snapshots, other.snapshots...), append(r.files, other.files...)
	r.generated = r.generated || other.generated
}

// SameAs reports whether a later binding of the same query is sure to have read the same rows.
func (r *Reads) SameAs(later *Reads) bool {
	return !r.generated && slices.Equal(r.tables, later.tables) && slices.Equal(r.snapshots, later.snapshots) &&
		slices.EqualFunc(r.files, later.files, func(a, b tableFiles) bool { return a.SameAs(b.Snapshot) })
}

// HasView reports whether a view was read, whose rows may depend on the time.
func (r *Reads) HasView() bool {
	return slices.ContainsFunc(r.tables, func(t *catalog.Table) bool { return t.Kind == catalog.View })
}

// Rows returns about how many rows the tables have.
func (r *Reads) Rows() (rows float64) {
	for _, snapshot := range r.snapshots {
		for _, p := range snapshot.Parts {
			rows += float64(p.Rows)
		}
	}
	for _, files := range r.files {
		rows += float64(files.Bytes()) / bytesPerRow
	}
	return rows
}

// filesOf gives every use of a table in one statement the same files.
func (r *Reads) filesOf(ctx context.Context, t *catalog.Table) (*logtable.Snapshot, error) {
	if at := slices.IndexFunc(r.files, func(known tableFiles) bool { return known.table == t }); at >= 0 {
		return r.files[at].Snapshot, nil
	}
	files, err := t.Files(ctx)
	if err == nil {
		r.files = append(r.files, tableFiles{t, files})
	}
	return files, err
}
