package scan

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/column"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// maxWindow is the most that one scan has fetched ahead. It keeps 20 ms of a fast network in flight.
	maxWindow = 128 << 20
	// windowShare is the part of the free memory that a window may take, which keeps it within a store's cache.
	windowShare = 64
	// readerShare is the part of the window that one stage of one reader announces by itself.
	readerShare = 8
)

func (j *Job) window() int64 { return min(maxWindow, j.Team.Budget.Room()/windowShare) }

// A fetchPlan is the columns that a part stores for some inputs.
type fetchPlan struct {
	columns      []column.Ref
	granuleBytes int64 // about what they take for each granule; at least 1
}

// planFetch passes over errors, which the reader will meet.
func (j *Job) planFetch(ctx context.Context, p *catalog.TablePart, inputs []input) fetchPlan {
	plan := fetchPlan{granuleBytes: 1}
	granules, err := p.Granules(ctx)
	if err != nil {
		return plan
	}
	for _, in := range j.withArguments(ctx, p, inputs) {
		stored, _ := p.Stored(ctx, in.Name)
		ref := column.Ref{Column: stored, Path: in.Subcolumn}
		if stored == nil || slices.Contains(plan.columns, ref) {
			continue
		}
		plan.columns = append(plan.columns, ref)
		plan.granuleBytes += storedBytes(ctx, p, stored) / int64(granules.Len())
	}
	return plan
}

// withArguments adds to inputs those from which the ones that a part lacks are computed.
func (j *Job) withArguments(ctx context.Context, p *catalog.TablePart, inputs []input) []input {
	inputs = slices.Clip(inputs)
	for i := 0; i < len(inputs); i++ {
		value := j.defaults[inputs[i].Name]
		if value == nil {
			continue
		}
		stored, _ := p.Stored(ctx, inputs[i].Name)
		for _, argument := range value.inputs {
			if stored == nil && !slices.Contains(inputs, argument) {
				inputs = append(inputs, argument)
			}
		}
	}
	return inputs
}

// prefetchPatches announces what the patches of a part have for some of its columns. They are read whole.
func (j *Job) prefetchPatches(ctx context.Context, p *catalog.TablePart, inputs []input) {
	vfs.Preload(ctx, len(p.Patches), func(i int) {
		patch := p.Patches[i]
		granules, err := patch.Granules(ctx)
		if err != nil {
			return
		}
		var columns []column.Ref
		add := func(name string) {
			if stored, _ := patch.Stored(ctx, name); stored != nil {
				columns = append(columns, column.Ref{Column: stored})
			}
		}
		for _, in := range inputs {
			add(in.Name)
		}
		if len(columns) == 0 {
			return
		}
		for _, name := range patchKeys {
			add(name)
		}
		column.Prefetch(ctx, patch.Part, columns, []part.MarkRange{{End: granules.Len()}})
	})
}

// storedBytes takes the columns of a Compact part to be alike.
func storedBytes(ctx context.Context, p *catalog.TablePart, stored *part.Column) int64 {
	if !p.Compact {
		size, _ := stored.Size(ctx)
		return size.Stored
	}
	schema, err := p.Schema(ctx)
	if err != nil {
		return 0
	}
	size, _, _ := p.StreamSize(ctx, "data")
	return size.Stored / int64(len(schema.Columns))
}

// Preload calls load for some parts side by side, if they may keep waiting a caller that goes
// through them in turn. It is for filling their caches.
func (r *Request) Preload(parts []index.SelectedPart, load func(*index.SelectedPart)) {
	if len(parts) > 1 && r.Scan.Table.Snapshot.MayWait() {
		vfs.Preload(r.Team.Context(), len(parts), func(i int) { load(&parts[i]) })
	}
}

// announced is how far a stage has had its columns fetched in the reader's part.
type announced struct {
	fetchPlan
	part.MarkRange
}

// announce has a stage's columns fetched together, from a granule that it is about to read towards
// ahead. A [Lookahead] has often done so; this serves all that it could not foresee.
func (r *Reader) announce(s *stage, from, ahead int) {
	ctx, known := r.job.Team.Context(), &s.announced
	if known.granuleBytes == 0 {
		known.fetchPlan = r.job.planFetch(ctx, r.part.TablePart, s.inputs)
	}
	if from < known.Begin || from > known.End {
		known.MarkRange = part.MarkRange{Begin: from, End: from}
	}
	reach := int(max(r.job.window()/readerShare/known.granuleBytes, 1))
	end := min(ahead, from+reach)
	if len(known.columns) > 0 && known.End < end && (end == ahead || known.End-from <= reach/2) {
		column.Prefetch(ctx, r.part.Part, known.columns, []part.MarkRange{{Begin: known.End, End: end}})
		known.End = end
	}
}
