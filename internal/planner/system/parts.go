package system

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// An activePart is a row of system.parts. A table whose parts cannot be listed has one without a name.
type activePart struct {
	part.Info
	table  *table
	rows   int                // 0 if unknown
	opened *catalog.TablePart // nil if fault says why it cannot be
	fault  error
}

func (t *table) activeParts() (parts []activePart) {
	snapshot, err := t.snapshot()
	if err != nil {
		return []activePart{{table: t, fault: err}}
	}
	if snapshot == nil {
		return nil
	}
	for _, p := range snapshot.Parts {
		parts = append(parts, activePart{Info: p.Info, table: t, rows: p.Rows, opened: p})
	}
	for _, p := range snapshot.Damaged {
		parts = append(parts, activePart{Info: p.Info, table: t, rows: p.Rows, fault: p})
	}
	slices.SortStableFunc(parts, func(a, b activePart) int { return a.Compare(b.Info) })
	return parts
}

func (p activePart) isOpen() bool { return p.opened != nil }

// readError returns the damage that shows without reading the part's data, or "".
func (p activePart) readError() string {
	fault := p.fault
	if p.isOpen() {
		fault = p.opened.Damage()
	}
	// A sound part that a server has just removed is no fault.
	if fault == nil || p.isOpen() && errors.Is(fault, vfs.ErrChanged) {
		return ""
	}
	return fault.Error()
}

func anyFile(string) bool      { return true }
func isData(file string) bool  { return strings.HasSuffix(file, ".bin") }
func isMarks(file string) bool { return strings.Contains(path.Ext(file), "mrk") }
func isPrimary(file string) bool {
	return strings.HasPrefix(file, "primary.") && !isData(file) && !isMarks(file)
}

func filesSize(p *catalog.TablePart, counts func(file string) bool) (total part.Size) {
	files, _ := p.Files()
	for _, file := range files {
		if counts(file.Name) {
			total.Stored, total.Decoded = total.Stored+file.Stored, total.Decoded+file.Decoded
		}
	}
	return total
}

func marks(p *catalog.TablePart) int64 {
	granules, err := p.Granules()
	switch {
	case err != nil:
		return 0
	case granules.FinalMark:
		return int64(granules.Len()) + 1
	}
	return int64(granules.Len())
}

// parts lists the active parts that have rows. If some cannot be opened, the columns that measure
// them are Nullable, so that they never pass for empty.
func (t Tables) parts() *bind.Generated {
	parts, err := across(t, (*table).activeParts)()
	if i := slices.IndexFunc(parts, func(p activePart) bool { return errors.Is(p.fault, vfs.ErrChanged) }); i >= 0 {
		err = parts[i].fault // and the query starts again
	}
	allOpen := !slices.ContainsFunc(parts, func(p activePart) bool { return !p.isOpen() })
	measure := func(name string, known func(activePart) bool, value func(activePart) int64) field[activePart] {
		if allOpen {
			return size(name, value)
		}
		return size(name, value).where(known)
	}
	stored := func(name string, counts func(string) bool) field[activePart] {
		return measure(name, activePart.isOpen, func(p activePart) int64 { return filesSize(p.opened, counts).Stored })
	}
	return generate(func() ([]activePart, error) { return parts, err },
		str("partition", t.partition),
		str("name", func(p activePart) string { return p.Name }),
		str("part_type", partType),
		flag("active", func(activePart) bool { return true }),
		measure("marks", activePart.isOpen, func(p activePart) int64 { return marks(p.opened) }),
		measure("rows", func(p activePart) bool { return p.rows > 0 }, func(p activePart) int64 { return int64(p.rows) }),
		stored("bytes_on_disk", anyFile),
		stored("data_compressed_bytes", isData),
		measure("data_uncompressed_bytes", activePart.isOpen, func(p activePart) int64 { return filesSize(p.opened, isData).Decoded }),
		stored("primary_key_size", isPrimary),
		stored("marks_bytes", func(file string) bool { return isMarks(file) && !strings.HasPrefix(file, "skp_idx_") }),
		t.bound("min_date", types.Date, 0), t.bound("max_date", types.Date, 1),
		t.bound("min_time", types.DateTime, 0), t.bound("max_time", types.DateTime, 1),
		str("partition_id", func(p activePart) string { return p.Partition }),
		number("min_block_number", types.Int64, func(p activePart) int64 { return p.MinBlock }),
		number("max_block_number", types.Int64, func(p activePart) int64 { return p.MaxBlock }),
		number("level", types.UInt32, func(p activePart) uint32 { return uint32(p.Level) }),
		size("data_version", func(p activePart) int64 { return p.DataVersion() }),
		str("database", func(p activePart) string { return p.table.database }),
		str("table", func(p activePart) string { return p.table.name }),
		str("engine", func(p activePart) string { return p.table.definition().EngineName }),
		str("path", partPath),
		flag("has_lightweight_delete", hasLightweightDelete),
		str("read_error", activePart.readError),
	)
}

func partType(p activePart) string {
	switch {
	case !p.isOpen():
		return "Unknown"
	case p.opened.Compact:
		return "Compact"
	}
	return "Wide"
}

func partPath(p activePart) string {
	if !p.isOpen() {
		return ""
	}
	return p.opened.Dir.String() + "/"
}

func hasLightweightDelete(p activePart) bool {
	if !p.isOpen() {
		return false
	}
	mask, _ := p.opened.Stored("_row_exists")
	return mask != nil
}

// partition spells a part's partition value, or failing that gives its id.
func (t Tables) partition(p activePart) string {
	key := p.table.definition().PartitionKey
	if len(key.Exprs) == 0 {
		return "tuple()"
	}
	keyTypes, err := t.KeyTypes(p.table.definition(), catalog.StoredKey(key.Exprs))
	if err != nil || !p.isOpen() {
		return p.Partition
	}
	valueType := types.Tuple(keyTypes...)
	if len(keyTypes) == 1 {
		valueType = keyTypes[0]
	}
	value := vector.New(valueType)
	blob, err := p.opened.PartitionValue()
	if err == nil {
		_, err = serialization.DecodeValue(value, valueType, blob.Data)
	}
	write, unwritable := text.NewWriter(valueType, text.Plain, t.Env.Settings.SessionZone)
	if err != nil || unwritable != nil {
		return p.Partition
	}
	return string(write(nil, value, 0))
}

// bound is one end of the range of the partition key's one column of dates or of times, or else zero.
func (t Tables) bound(name string, want *types.Type, end int) field[activePart] {
	return field[activePart]{name, want, func(column vector.Builder, p activePart) {
		if value := t.rangeEnd(p, want, end); value != nil {
			column.Append(value)
		} else {
			column.AppendZeros(1)
		}
	}}
}

func (t Tables) rangeEnd(p activePart, want *types.Type, end int) vector.Vector {
	if p.Dated && want == types.Date {
		return vector.Of([]uint16{p.MinDay, p.MaxDay}[end])
	}
	if !p.isOpen() {
		return nil
	}
	definition := p.table.definition()
	for _, name := range definition.PartitionKey.Columns {
		have := definition.Column(name).Type
		if have == nil || have.IsDate() != want.IsDate() || have.IsDateTime() != want.IsDateTime() {
			continue
		}
		blob, err := p.opened.MinMax(name)
		convert, impossible := cast.New(have, want, cast.Plain, t.Env.Settings.SessionZone)
		if err != nil || impossible != nil || len(blob.Data) != 2*have.Width() {
			return nil
		}
		value, _ := convert(nil, vector.New(have).(vector.Raw).FromData(blob.Data).Slice(nil, end, end+1))
		return value
	}
	return nil
}

type detachedPart struct {
	catalog.DetachedPart
	table *table
}

func (t Tables) detachedParts() *bind.Generated {
	list := func(t *table) (parts []detachedPart) {
		if t.definition().Kind == catalog.MergeTree && t.definition().Target.Table == "" {
			detached, _ := t.definition().DetachedParts()
			for _, p := range detached {
				parts = append(parts, detachedPart{p, t})
			}
		}
		return parts
	}
	named := func(p detachedPart) bool { return p.Name != "" }
	return generate(across(t, list),
		str("database", func(p detachedPart) string { return p.table.database }),
		str("table", func(p detachedPart) string { return p.table.name }),
		str("partition_id", func(p detachedPart) string { return p.Partition }).where(named),
		str("name", func(p detachedPart) string { return p.Directory }),
		str("path", func(p detachedPart) string { return p.Path.String() }),
		str("reason", func(p detachedPart) string { return p.Reason }).where(named),
		number("min_block_number", types.Int64, func(p detachedPart) int64 { return p.MinBlock }).where(named),
		number("max_block_number", types.Int64, func(p detachedPart) int64 { return p.MaxBlock }).where(named),
		number("level", types.UInt32, func(p detachedPart) uint32 { return uint32(p.Level) }).where(named),
	)
}
