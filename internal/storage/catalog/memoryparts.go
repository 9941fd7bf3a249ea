package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// readLogs counts as damaged the parts whose rows are only in a write-ahead log. Most logs have
// none, since they outlast the merges that bring their rows to disk.
func (s *storage) readLogs(ctx context.Context, l *listing) error {
	var added []*DamagedPart
	dropped := map[string]bool{}
	for _, m := range l.members {
		if !part.IsLog(m.name) {
			continue
		}
		file, blame := m.Path.Join(m.name), func(err error) error { return fmt.Errorf("table %s, file %s: %w", s.label, m.name, err) }
		var records []part.LogRecord
		_, err := l.watch.Stat(ctx, file)
		if err == nil {
			records, err = part.ReadLog(ctx, file)
		}
		if vfs.IsMissing(err) {
			return vfs.ErrChanged
		}
		if err != nil {
			l.damaged = append(l.damaged, &DamagedPart{Info: part.Info{Name: m.name}, Err: blame(err), inLog: true})
		}
		for _, record := range records {
			if record.Dropped {
				dropped[record.Part] = true
				continue
			}
			info, _ := part.ParseEntry(vfs.Entry{Name: record.Part, Dir: true}, s.dated)
			info.Name = record.Part
			added = append(added, &DamagedPart{Info: info, Rows: record.Rows, inLog: true, Err: blame(errs.Unsupported(
				"in-memory parts, such as %.80q; have the server that wrote them run OPTIMIZE TABLE with FINAL and "+
					"min_rows_for_compact_part and min_bytes_for_compact_part at 0, or read the other parts with salvage=1", record.Part))})
		}
	}
	for _, p := range added {
		onDisk := func(m member) bool { return m.isPart() && m.info.Covers(p.Info) }
		if p.Rows > 0 && !dropped[p.Name] && !slices.ContainsFunc(l.members, onDisk) {
			l.damaged = append(l.damaged, p)
		}
	}
	return nil
}
