package pack

import (
	"cmp"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// defaultBytes is both index_granularity_bytes and min_bytes_for_wide_part, unless a table states them.
const defaultBytes = 10 << 20

// A Layout is the settings of a table that shape its parts.
type Layout struct {
	encode.Options

	granuleRows, granuleBytes int
	wideRows, wideBytes       int
	table                     *catalog.Table
	usualCompressor           frame.Method
}

// LayoutOf reads a table's settings.
func LayoutOf(table *catalog.Table) (Layout, error) {
	layout := Layout{granuleRows: table.Granularity, granuleBytes: defaultBytes, wideBytes: defaultBytes, table: table}
	layout.SharesSizes, layout.UnescapedVariants = table.HasNested(), !table.SwitchedOn("escape_variant_subcolumn_filenames", true)
	layout.granuleRows = cmp.Or(layout.granuleRows, part.DefaultGranularity)
	layout.usualCompressor = defaultCompressor(table.Settings["default_compression_codec"])
	sizes := map[string]*int{
		"index_granularity_bytes": &layout.granuleBytes,
		"min_rows_for_wide_part":  &layout.wideRows,
		"min_bytes_for_wide_part": &layout.wideBytes,
	}
	for name, field := range sizes {
		text, stated := table.Settings[name]
		if !stated {
			continue
		}
		size, err := settings.ParseSize(text)
		if err != nil {
			return layout, fmt.Errorf("setting %s: %w", name, err)
		}
		*field = int(size)
	}
	return layout, nil
}

// adaptive reports whether marks count their rows, which Compact parts need.
func (l Layout) adaptive() bool { return l.granuleBytes > 0 }

func (l Layout) isCompact(rows, bytes int) bool {
	return l.adaptive() && (bytes < l.wideBytes || rows < l.wideRows)
}

func (l Layout) marksSuffix(compact bool) string {
	switch {
	case compact:
		return ".mrk3"
	case l.adaptive():
		return ".mrk2"
	}
	return ".mrk"
}

func (l Layout) compressor(column string) frame.Method {
	if defined := l.table.Column(column); defined != nil {
		return compressorOf(defined.Codecs, l.usualCompressor)
	}
	return l.usualCompressor
}

// granuleSize returns the rows of a granule in a block of some rows and bytes.
func (l Layout) granuleSize(rows, bytes int) int {
	if !l.adaptive() {
		return l.granuleRows
	}
	return max(1, min(l.granuleRows, l.granuleBytes/max(bytes/rows, 1)))
}

// granules returns the first row of each granule, and then the number of rows.
// In a Compact part, a rest of less than half a granule joins the one before.
func (l Layout) granules(rows, bytes int, compact bool) []int {
	size, bounds := l.granuleSize(rows, bytes), []int{0}
	for row := size; row < rows && (!compact || 2*(rows-row) >= size); row += size {
		bounds = append(bounds, row)
	}
	return append(bounds, rows)
}
