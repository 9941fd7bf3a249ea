package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A DamagedPart is the error of an active part that cannot be used at all.
type DamagedPart struct {
	part.Info
	Rows int // 0 if even that is unknown
	Err  error

	at        *part.Location // nil unless the fault is in the part's own files
	directory directory
	inLog     bool // a write-ahead log has its rows
}

func (d *DamagedPart) Error() string { return d.Err.Error() }
func (d *DamagedPart) Unwrap() error { return d.Err }

// IsLost reports whether the part will stay unreadable, as opposed to a failure that may pass.
func (d *DamagedPart) IsLost() bool {
	return part.IsDamage(d.Err) || d.inLog && errors.Is(d.Err, errs.ErrUnsupported)
}

// Damage returns the first fault in the part or its patches that shows without reading their data, or nil.
func (p *TablePart) Damage(ctx context.Context) error {
	err := cmp.Or(p.DamagedMutation(), p.VerifyMetadata(ctx), p.VerifySizes(ctx))
	for _, patch := range p.Patches {
		err = cmp.Or(err, patch.Damage(ctx))
	}
	return err
}
