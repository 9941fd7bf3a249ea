package catalog

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A DamagedPart is the error of an active part that cannot be used at all.
type DamagedPart struct {
	part.Info
	Rows int // 0 if even that is unknown
	Err  error
}

func (d *DamagedPart) Error() string { return d.Err.Error() }
func (d *DamagedPart) Unwrap() error { return d.Err }

// Survivors is Salvage, but also counts a part as damaged if its columns or granules cannot be told.
func (t *Table) Survivors() (*Snapshot, error) {
	opened, err := t.Salvage()
	if err != nil {
		return nil, err
	}
	left := &Snapshot{Damaged: slices.Clone(opened.Damaged), table: t}
	for _, p := range opened.Parts {
		_, err := p.Schema()
		if err == nil {
			_, err = p.Granules()
		}
		if errors.Is(err, errs.ErrCorrupt) {
			left.Damaged = append(left.Damaged, &DamagedPart{p.Info, p.Rows, err})
		} else {
			left.Parts = append(left.Parts, p)
		}
	}
	return left, nil
}
