package writer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// insertsFile lists the last inserts into a table that drops repeated ones. Each line has a
// partition's id, a block number and the digest of an origin.
const insertsFile = "last_inserts.txt"

// An origin is the INSERT that rows come from.
type origin struct {
	// identify writes what makes another INSERT the same. It is nil if none is.
	identify func(io.Writer) error
	path     []string // the views and tables that the rows came through
}

func (o origin) through(name string) origin {
	o.path = append(slices.Clip(o.path), name)
	return o
}

// originOf returns that of an INSERT's own rows. Its query is nil unless it has one.
func (r *run) originOf(b *block.Block, syntax parse.Query) origin {
	token, mode := r.setting("insert_deduplication_token"), r.setting("deduplicate_insert")
	if syntax != nil {
		mode = r.setting("deduplicate_insert_select")
	}
	switch {
	case mode == "disable" || mode == "backward_compatible_choice" && !r.isOn("insert_deduplicate"):
		return origin{}
	case token != "":
		return origin{identify: func(w io.Writer) error { _, err := io.WriteString(w, token); return err }}
	case syntax != nil && mode != "enable_even_for_bad_queries" && !isOrderedByAll(syntax):
		return origin{}
	}
	return origin{identify: func(w io.Writer) error {
		columns, err := b.Columns(block.StoredNames(b.Table))
		for _, column := range columns {
			_, _ = w.Write(encode.AppendBulk(nil, column.Type, column.Values)) // a hash takes anything
		}
		return err
	}}
}

func isOrderedByAll(syntax parse.Query) bool {
	only, ok := syntax.(*parse.Select)
	return ok && len(only.OrderBy) == 1 && only.OrderBy[0].Expr == nil
}

// remember notes the origin of a new part, unless the table has had a part from it.
func (r *run) remember(table *catalog.Table, p part.Info, from origin) (repeated bool, err error) {
	window, _ := strconv.Atoi(table.Settings[schema.DeduplicationWindow])
	if window == 0 || from.identify == nil {
		return false, nil
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q", p.Partition, from.path)
	if err := from.identify(hash); err != nil {
		return false, err
	}
	folder, digest := r.folder(table), hex.EncodeToString(hash.Sum(nil))
	lines := slices.Collect(strings.Lines(string(folder.Read(insertsFile))))
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, digest) }) {
		return true, nil
	}
	lines = append(lines, fmt.Sprintln(p.Partition, p.MinBlock, digest))
	folder.Write(insertsFile, []byte(strings.Join(lines[max(0, len(lines)-window):], "")))
	return false, nil
}

// forget lets the rows of parts that leave a table be inserted again.
func (r *run) forget(table *catalog.Table, parts []part.Info) {
	folder := r.folder(table)
	lines := slices.Collect(strings.Lines(string(folder.Read(insertsFile))))
	if lines == nil {
		return
	}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		var inserted part.Info
		_, _ = fmt.Sscan(line, &inserted.Partition, &inserted.MinBlock) // a line that makes no sense stays
		inserted.MaxBlock = inserted.MinBlock
		return slices.ContainsFunc(parts, inserted.Overlaps)
	})
	folder.Write(insertsFile, []byte(strings.Join(lines, "")))
}
