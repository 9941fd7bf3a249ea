package part

import (
	"context"
	"encoding/binary"
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/frame"
)

// A mark file has a record for each granule. A position in it is two little-endian 64-bit numbers.
//
//	.mrk   Wide     a position
//	.mrk2  Wide     a position, then the granule's rows
//	.mrk3  Compact  a position for each column, then the rows
//	.mrk4  Compact  a position for each stream, then the rows
//
// Those that count rows usually end in a final mark of 0 rows. The forms .cmrk to .cmrk4 hold the
// same in frames. A skip index's marks have one position, whatever the extension.
type markFormat string

const (
	positionBytes = 16
	rowsBytes     = 8
)

func (f markFormat) compressed() bool { return strings.HasPrefix(string(f), ".c") }
func (f markFormat) countsRows() bool { return !strings.HasSuffix(string(f), "mrk") }
func (f markFormat) perStream() bool  { return strings.HasSuffix(string(f), "4") }

func (f markFormat) recordBytes(positions int) int {
	if f.countsRows() {
		return positions*positionBytes + rowsBytes
	}
	return positions * positionBytes
}

func markFormatOf(files *fileList) (format markFormat, compact bool) {
	for _, file := range files.sorted {
		switch extension := path.Ext(file.Name); extension {
		case ".mrk", ".cmrk", ".mrk2", ".cmrk2":
			format = markFormat(extension)
			if !strings.HasPrefix(file.Name, indexPrefix) {
				return format, false
			}
		case ".mrk3", ".cmrk3", ".mrk4", ".cmrk4":
			return markFormat(extension), true
		}
	}
	return format, false
}

// Marks says where each granule of one stream begins.
type Marks struct {
	records []byte
	stride  int
	offset  int // of the stream's position in a record
	end     frame.Position
}

// Len returns the number of marks, with the final one if there is one.
func (m Marks) Len() int { return len(m.records) / m.stride }

// At returns the position of a granule. Past the last mark it returns the end of the file, so a
// stream that has its file to itself holds granule g between At(g) and At(g+1).
func (m Marks) At(granule int) frame.Position {
	at := granule*m.stride + m.offset
	if at >= len(m.records) {
		return m.end
	}
	return frame.Position{
		Frame:  binary.LittleEndian.Uint64(m.records[at:]),
		Offset: binary.LittleEndian.Uint64(m.records[at+8:]),
	}
}

// Next returns the marks of whatever follows this stream in a Compact part's file: the next
// stream or column, or for the last of them the first one of the next granule. The stream's
// granule g lies between At(g) and Next().At(g).
func (m Marks) Next() Marks {
	if m.offset += positionBytes; m.offset+positionBytes > m.stride {
		m.offset = m.stride
	}
	return m
}

func (m Marks) rows(granule int) uint64 {
	return binary.LittleEndian.Uint64(m.records[(granule+1)*m.stride-rowsBytes:])
}

// loadMarks returns the marks of a data file, which read fetches unless they are cached.
func (p *Part) loadMarks(ctx context.Context, data FileInfo, positions int, read func(context.Context, string) ([]byte, error)) (Marks, error) {
	stride := p.marks.recordBytes(positions)
	records, err := Cached(ctx, p, Key{Kind: "marks", Name: data.Name}, func() ([]byte, int64, error) {
		name := p.marksName(data)
		records, err := read(ctx, name)
		if err == nil && p.marks.compressed() {
			records, err = p.decode(name, records)
		}
		if err == nil && len(records)%stride != 0 {
			err = p.Blame(name, errs.Corrupt("%d bytes are no whole number of %d-byte marks", len(records), stride))
		}
		return records, int64(cap(records)), err
	})
	return Marks{records: records, stride: stride, end: frame.Position{Frame: uint64(data.Stored)}}, err
}

func (p *Part) marksName(data FileInfo) string {
	return strings.TrimSuffix(data.Name, path.Ext(data.Name)) + string(p.marks)
}
