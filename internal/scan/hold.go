package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A Hold opens ahead of time what scans will read, so that they can finish although a server
// removes their parts. Its only error is vfs.ErrChanged: damage is for the scan to report, if it
// gets that far. The zero value is empty, and it must be closed.
type Hold struct{ parts []*part.Part }

// Close lets go of the files.
func (h *Hold) Close() {
	for _, p := range h.parts {
		p.Release()
	}
	h.parts = nil
}

func (h *Hold) add(p *catalog.TablePart) bool {
	if !p.CanHold() {
		return false
	}
	p.Hold()
	h.parts = append(h.parts, p.Part)
	return true
}

// Table holds all parts of a table, and reports whether any needs that.
func (h *Hold) Table(snapshot *catalog.Snapshot) (held bool) {
	for _, p := range snapshot.Parts {
		held = h.add(p) || held
	}
	return held
}

// Selected holds for a scan that reads the given parts.
func (h *Hold) Selected(request Request, parts []index.SelectedPart) error {
	s := request.Scan
	columns := slices.Clone(s.Output)
	for _, step := range s.Steps {
		columns = append(columns, expr.Columns(step.Condition)...)
	}
	inputs := inputsOf(s.Table, columns)
	for _, p := range parts {
		if err := request.Team.Err(); err != nil {
			return err
		}
		for _, each := range append([]*catalog.TablePart{p.TablePart}, p.Patches...) {
			if !h.add(each) {
				continue
			}
			if err := onlyChanged(touch(request.Team.Context(), s, each, inputs)); err != nil {
				return err
			}
		}
	}
	return nil
}

// touch takes all of a part's columns unless the inputs are plainly stored, since defaults, patches
// and FINAL read others.
func touch(ctx context.Context, s *plan.Scan, p *catalog.TablePart, inputs []input) error {
	schema, err := p.Schema(ctx)
	if err != nil {
		return err
	}
	if s.Final || p.IsPatch() || len(p.Patches) > 0 {
		return p.Touch(ctx, schema.Columns)
	}
	var columns []*part.Column
	if mask := schema.Column(rowExists.Name); mask != nil {
		columns = append(columns, mask)
	}
	for _, in := range inputs {
		stored, err := p.Stored(ctx, in.Name)
		switch {
		case err != nil:
			return err
		case stored != nil:
			columns = append(columns, stored)
		case !in.Virtual && dependsOnOthers(s.Table.Column(in.Name)):
			return p.Touch(ctx, schema.Columns)
		}
	}
	return p.Touch(ctx, columns)
}

func dependsOnOthers(absent *catalog.Column) bool {
	return absent.Default != nil || absent.Type.Kind == types.KindArray
}

func onlyChanged(err error) error {
	if errors.Is(err, vfs.ErrChanged) {
		return err
	}
	return nil
}
