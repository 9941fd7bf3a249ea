package scan

import (
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// pushExtremes gives two rows for each part whose metadata has the least and the greatest value of
// every column of the output, and leaves the other parts to be read.
func (j *Job) pushExtremes(out workers.Sink) error {
	j.Preload(j.parts, j.loadExtremes)
	var unread []index.SelectedPart
	w := j.Team.Leader()
	mark := w.Arena.Mark()
	for i := range j.parts {
		columns, err := j.extremes(&j.parts[i])
		if columns == nil {
			unread = append(unread, j.parts[i])
		} else {
			err = out(w, vector.Batch{Columns: columns, Rows: 2})
		}
		if w.Arena.Rewind(mark); err != nil {
			return err
		}
	}
	j.parts = unread
	return nil
}

// loadExtremes reads the files that extremes will, which cannot itself run side by side.
func (j *Job) loadExtremes(p *index.SelectedPart) {
	for _, in := range j.outputs {
		if j.isFirstOfKey(in) {
			_, _ = p.PrimaryIndex(j.Team.Context())
		}
		_, _ = j.recordedExtremes(p, in)
	}
}

func (j *Job) isFirstOfKey(in input) bool {
	return slices.Index(j.Scan.Table.PrimaryKey.Columns, in.Name) == 0
}

func (j *Job) extremes(p *index.SelectedPart) ([]vector.Vector, error) {
	if whole, err := j.passesWhole(p); !whole {
		return nil, err
	}
	columns := make([]vector.Vector, len(j.outputs))
	for i, in := range j.outputs {
		values, err := j.keyExtremes(p, in)
		if values == nil && err == nil && keepsAllRows(j.Scan.Table.Table) {
			values, err = j.recordedExtremes(p, in)
		}
		if columns[i] = values; values == nil {
			return nil, err
		}
	}
	return columns, nil
}

// passesWhole reports whether every row of a part is known to pass the chain.
func (j *Job) passesWhole(p *index.SelectedPart) (bool, error) {
	granules, err := p.Granules(j.Team.Context())
	if err != nil || countGranules([]index.SelectedPart{*p}) < granules.Len() {
		return false, err
	}
	for step := range j.steps {
		if proved, end := p.Proves(step, 0, granules.Len()); !proved || end < granules.Len() {
			return false, nil
		}
	}
	hidden, err := hidesRows(j.Team.Context(), p.TablePart)
	return !hidden && err == nil, err
}

// keepsAllRows reports whether merges drop no rows. Where they do, some releases leave the range
// of the merged part as wide as those of its sources.
func keepsAllRows(table *catalog.Table) bool {
	definition, ok := table.Definition.(*parse.CreateTable)
	return ok && table.Engine.Family == catalog.Plain && len(definition.TTL) == 0
}

// hasPlainOrder reports whether an index's least and greatest value are those that min and max find.
func hasPlainOrder(in input) bool {
	t := in.typ.Plain()
	return !in.Virtual && in.Subcolumn == "" && (t.Kind == types.KindString || t.Storage() != nil && !t.IsFloat())
}

// recordedExtremes returns two values between which a column of the partition key lies in a part, or nil.
func (j *Job) recordedExtremes(p *index.SelectedPart, in input) (vector.Vector, error) {
	table := j.Scan.Table
	if !hasPlainOrder(in) || !slices.Contains(table.PartitionKey.Columns, in.Name) {
		return nil, nil
	}
	if trusted, err := p.TrustsKey(j.Team.Context(), table.PartitionKey); !trusted {
		return nil, err
	}
	return index.Extremes(j.Team.Context(), p.Part, table.Column(in.Name))
}

// keyExtremes returns the first and the last value of the column that the part is sorted by, or nil.
func (j *Job) keyExtremes(p *index.SelectedPart, in input) (vector.Vector, error) {
	table := j.Scan.Table
	if !hasPlainOrder(in) || !j.isFirstOfKey(in) {
		return nil, nil
	}
	key, err := index.BindKey(table, table.PrimaryKey, j.Env.WriterZone())
	if err != nil || key.Exprs[0] != table.ColumnOf(in.Origin, in.typ) {
		return nil, err
	}
	granules, err := p.Granules(j.Team.Context())
	if err != nil || !granules.FinalMark {
		return nil, err
	}
	keys, err := j.primaryKeys(p, key, 1)
	if keys.Rows == 0 {
		return nil, err
	}
	return keys.Columns[0].Take(nil, []uint32{0, uint32(keys.Rows - 1)}), nil
}
