package system

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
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
		p.table.preload("read_error", func(each *catalog.TablePart) { _ = damageOf(p.table.ctx, each) })
		fault = damageOf(p.table.ctx, p.opened)
	}
	// A sound part that a server has just removed is no fault.
	if fault == nil || p.isOpen() && errors.Is(fault, vfs.ErrChanged) {
		return ""
	}
	return fault.Error()
}

func damageOf(ctx context.Context, p *catalog.TablePart) error {
	_, badTTLs := p.TTLs(ctx)
	return cmp.Or(p.Damage(ctx), badTTLs)
}

func anyFile(string) bool          { return true }
func isData(file string) bool      { return strings.HasSuffix(file, ".bin") }
func isMarks(file string) bool     { return strings.Contains(path.Ext(file), "mrk") }
func isIndex(file string) bool     { return strings.HasPrefix(file, "skp_idx_") }
func isIndexData(file string) bool { return isIndex(file) && !isMarks(file) }
func isPrimary(file string) bool {
	return strings.HasPrefix(file, "primary.") && !isData(file) && !isMarks(file)
}

func filesSize(ctx context.Context, p *catalog.TablePart, counts func(file string) bool) (total part.Size) {
	files, _ := p.Files(ctx)
	for _, file := range files {
		if counts(file.Name) {
			total.Stored, total.Decoded = total.Stored+file.Stored, total.Decoded+file.Decoded
		}
	}
	return total
}

// decompressedBytes leaves out the files that are not compressed, as ClickHouse does.
func decompressedBytes(ctx context.Context, p *catalog.TablePart) (total int64) {
	files, _ := p.Files(ctx)
	for _, file := range files {
		if file.Compressed {
			total += file.Decoded
		}
	}
	return total
}

func marks(ctx context.Context, p *catalog.TablePart) int64 {
	granules, err := p.Granules(ctx)
	switch {
	case err != nil:
		return 0
	case granules.FinalMark:
		return int64(granules.Len()) + 1
	}
	return int64(granules.Len())
}

// A partList is the active parts that have rows. If some cannot be opened, the columns that measure
// them are Nullable, so that they never pass for empty.
type partList struct {
	Tables
	parts   []activePart
	err     error
	allOpen bool
}

func (t Tables) partList() partList {
	parts, err := across(t, (*table).activeParts)()
	if i := slices.IndexFunc(parts, func(p activePart) bool { return errors.Is(p.fault, vfs.ErrChanged) }); i >= 0 {
		err = parts[i].fault // and the query starts again
	}
	return partList{t, parts, err, !slices.ContainsFunc(parts, func(p activePart) bool { return !p.isOpen() })}
}

func (l partList) where(known func(activePart) bool, f field[activePart]) field[activePart] {
	if l.allOpen {
		return f
	}
	return f.where(known)
}

// opened makes a field that needs a part's files.
func (l partList) opened(f field[*catalog.TablePart]) field[activePart] {
	return l.where(activePart.isOpen, field[activePart]{f.name, f.typ, func(column vector.Builder, p activePart) {
		p.table.preload(f.name, func(each *catalog.TablePart) { f.add(vector.New(f.typ), each) })
		f.add(column, p.opened)
	}})
}

func (l partList) stored(name string, counts func(file string) bool) field[activePart] {
	return l.opened(size(name, func(p *catalog.TablePart) int64 { return filesSize(l.Context, p, counts).Stored }))
}

func (l partList) decoded(name string, counts func(file string) bool) field[activePart] {
	return l.opened(size(name, func(p *catalog.TablePart) int64 { return filesSize(l.Context, p, counts).Decoded }))
}

func (t Tables) parts() *bind.Generated {
	l := t.partList()
	return withPartAliases(generate(func() ([]activePart, error) { return l.parts, l.err }, l.fields()...))
}

func withPartAliases(table *bind.Generated) *bind.Generated {
	return withAlias(withAlias(withAlias(table, "bytes", "bytes_on_disk"), "marks_size", "marks_bytes"), "part_name", "name")
}

func (l partList) fields() []field[activePart] {
	digest := func(name string, choose func(part.Digests) string) field[activePart] {
		return l.opened(str(name, func(p *catalog.TablePart) string { digests, _ := p.Digests(l.Context); return choose(digests) }))
	}
	return slices.Concat([]field[activePart]{
		str("partition", l.partition),
		str("name", func(p activePart) string { return p.Name }),
		l.opened(uuid(func(p *catalog.TablePart) string { id, _ := p.UUID(l.Context); return id })),
		str("part_type", partType),
		flag("active", func(activePart) bool { return true }),
		l.opened(size("marks", func(p *catalog.TablePart) int64 { return marks(l.Context, p) })),
		l.where(func(p activePart) bool { return p.rows > 0 }, size("rows", func(p activePart) int64 { return int64(p.rows) })),
		l.opened(size("files", func(p *catalog.TablePart) int64 { files, _ := p.Files(l.Context); return int64(len(files)) })),
		l.stored("bytes_on_disk", anyFile),
		l.stored("data_compressed_bytes", isData),
		l.decoded("data_uncompressed_bytes", isData),
		l.stored("primary_key_size", isPrimary),
		l.stored("marks_bytes", func(file string) bool { return isMarks(file) && !isIndex(file) }),
		l.stored("secondary_indices_compressed_bytes", isIndexData),
		l.decoded("secondary_indices_uncompressed_bytes", isIndexData),
		l.stored("secondary_indices_marks_bytes", func(file string) bool { return isMarks(file) && isIndex(file) }),
		l.opened(moment("modification_time", func(p *catalog.TablePart) time.Time { return modified(l.Context, p.Dir) })),
		moment("remove_time", func(activePart) time.Time { return time.Time{} }), // which no active part has
		l.bound("min_date", types.Date, 0), l.bound("max_date", types.Date, 1),
		l.bound("min_time", types.DateTime, 0), l.bound("max_time", types.DateTime, 1),
		str("partition_id", func(p activePart) string { return p.Partition }),
		number("min_block_number", types.Int64, func(p activePart) int64 { return p.MinBlock }),
		number("max_block_number", types.Int64, func(p activePart) int64 { return p.MaxBlock }),
		number("level", types.UInt32, func(p activePart) uint32 { return uint32(p.Level) }),
		size("data_version", func(p activePart) int64 { return p.DataVersion() }),
		str("database", func(p activePart) string { return p.table.database }),
		str("table", func(p activePart) string { return p.table.name }),
		str("engine", func(p activePart) string { return p.table.definition().EngineName }),
		str("disk_name", diskName),
		str("path", partPath),
		digest("hash_of_all_files", func(d part.Digests) string { return d.All }),
		digest("hash_of_uncompressed_files", func(d part.Digests) string { return d.Uncompressed }),
		digest("uncompressed_hash_of_compressed_files", func(d part.Digests) string { return d.Decoded }),
		l.opened(number("delete_ttl_info_min", types.DateTime, func(p *catalog.TablePart) uint32 { return ttls(l.Context, p).Table.Min })),
		l.opened(number("delete_ttl_info_max", types.DateTime, func(p *catalog.TablePart) uint32 { return ttls(l.Context, p).Table.Max })),
	},
		ttlFields("move", func(t part.TTLs) []part.TTLRange { return t.Moves }),
		[]field[activePart]{
			l.opened(str("default_compression_codec", func(p *catalog.TablePart) string { codec, _ := p.DefaultCodec(l.Context); return codec })),
		},
		ttlFields("recompression", func(t part.TTLs) []part.TTLRange { return t.Recompression }),
		ttlFields("group_by", func(t part.TTLs) []part.TTLRange { return t.GroupBy }),
		ttlFields("rows_where", func(t part.TTLs) []part.TTLRange { return t.RowsWhere }),
		[]field[activePart]{
			strs("projections", storedProjections),
			flag("visible", func(activePart) bool { return true }),
			flag("has_lightweight_delete", hasLightweightDelete),
			str("read_error", activePart.readError),
		})
}

// ttls is empty for a part that cannot be opened, or whose read_error names their file.
func ttls(ctx context.Context, p *catalog.TablePart) (all part.TTLs) {
	if p != nil {
		all, _ = p.TTLs(ctx)
	}
	return all
}

func ttlFields(kind string, choose func(part.TTLs) []part.TTLRange) []field[activePart] {
	ranges := func(p activePart) []part.TTLRange {
		p.table.preload("ttl", func(each *catalog.TablePart) { ttls(p.table.ctx, each) })
		return choose(ttls(p.table.ctx, p.opened))
	}
	return []field[activePart]{
		array(ranges, sql(kind+"_ttl_info.expression", func(r part.TTLRange) string { return r.Expression })),
		array(ranges, number(kind+"_ttl_info.min", types.DateTime, func(r part.TTLRange) uint32 { return r.Min })),
		array(ranges, number(kind+"_ttl_info.max", types.DateTime, func(r part.TTLRange) uint32 { return r.Max })),
	}
}

func storedProjections(p activePart) (names []string) {
	if !p.isOpen() {
		return nil
	}
	files, _ := p.opened.Files(p.table.ctx)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name, ".proj"); ok {
			names = append(names, name)
		}
	}
	return names
}

func diskName(p activePart) string {
	if !p.isOpen() {
		return ""
	}
	return p.table.diskName(p.opened.Disk)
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
	mask, _ := p.opened.Stored(p.table.ctx, "_row_exists")
	return mask != nil
}
