// Package logfile writes the files of the tables that package logtable reads.
//
// It appends by replacing a file with a longer one, so that a reader which knows the old size sees the old rows.
package logfile

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/pack"
)

const (
	sizesFile     = "sizes.json"
	stripesFile   = "data.bin"
	indexFile     = "index.mrk"
	marksFile     = "__marks.mrk"
	stagingFolder = "tmp"
	frameBytes    = 1 << 20
)

// Staging is a file in the folder tmp, without which ClickHouse takes a Set or Join table for new and
// reads none of its rows. The folder has a file since git and zip would lose an empty one.
const Staging = stagingFolder + "/.keep"

// A Folder holds the files of a table. Read gives nil for one that is not there.
type Folder interface {
	Read(name string) []byte
	Write(name string, data []byte)
}

// Append adds rows to the table in a folder. The columns are all its stored ones.
func Append(folder Folder, engine string, columns []pack.Column) {
	switch engine {
	case "Log", "TinyLog":
		appendStreams(folder, columns, engine == "Log")
	case "StripeLog", "Memory":
		appendStripe(folder, columns)
	default:
		number := 1
		for folder.Read(strconv.Itoa(number)+".bin") != nil {
			number++
		}
		folder.Write(strconv.Itoa(number)+".bin", appendFrames(nil, slices.Concat(nativeBlock(columns)...)))
	}
}

// Truncate removes all rows.
func Truncate(folder datadir.Folder) {
	folder.Remove(sizesFile) // first, since it promises the others
	for _, name := range folder.Names() {
		if name != stagingFolder {
			folder.Remove(name)
		}
	}
}

func appendFrames(file, data []byte) []byte {
	for piece := range slices.Chunk(data, frameBytes) {
		file = frame.Append(file, piece, frame.LZ4)
	}
	return file
}

func appendString(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func appendCounts(dst []byte, columns []pack.Column) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(columns))), uint64(columns[0].Values.Len()))
}

func appendHeader(dst []byte, column pack.Column) []byte {
	return appendString(appendString(dst, column.Name), column.Type.String())
}

// nativeBlock returns the counts that begin a block, and then each column.
func nativeBlock(columns []pack.Column) [][]byte {
	pieces := [][]byte{appendCounts(nil, columns)}
	for _, column := range columns {
		pieces = append(pieces, encode.AppendBulk(appendHeader(nil, column), column.Type, column.Values))
	}
	return pieces
}

// appendStripe starts a frame with each column, and records in the index where.
func appendStripe(folder Folder, columns []pack.Column) {
	pieces, entry := nativeBlock(columns), appendCounts(nil, columns)
	data := appendFrames(folder.Read(stripesFile), pieces[0])
	for i, column := range columns {
		entry = binary.LittleEndian.AppendUint64(appendHeader(entry, column), uint64(len(data)))
		entry = binary.LittleEndian.AppendUint64(entry, 0)
		data = appendFrames(data, pieces[1+i])
	}
	write(folder, map[string][]byte{stripesFile: data, indexFile: appendFrames(folder.Read(indexFile), entry)})
}

// appendStreams gives a Log one mark for each stream, which stands for all rows.
func appendStreams(folder Folder, columns []pack.Column, hasMarks bool) {
	streams := map[string]*encode.Stream{}
	open := func(name string) *encode.Stream {
		stream := new(encode.Stream)
		if streams[name] == nil { // else it has the sizes of a Nested, which its first member writes
			streams[name] = stream
		}
		return stream
	}
	files, rows := map[string][]byte{}, columns[0].Values.Len()
	for _, column := range columns {
		encoder := encode.New(column.Name, column.Type, column.Values, true, open)
		encoder.Prefix()
		encoder.Rows(0, rows)
	}
	for name, stream := range streams {
		files[name+".bin"] = appendFrames(folder.Read(name+".bin"), stream.Data)
	}
	if hasMarks {
		total := uint64(rows)
		if old := folder.Read(marksFile); old != nil {
			total += binary.LittleEndian.Uint64(old)
		}
		mark := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, total), 0)
		files[marksFile] = slices.Repeat(mark, len(streams))
	}
	write(folder, files)
}

// write replaces files, and then the record of their sizes.
func write(folder Folder, files map[string][]byte) {
	sizes := map[string]map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		folder.Write(name, files[name])
		sizes[part.Escape(name)] = map[string]string{"size": strconv.Itoa(len(files[name]))}
	}
	text, _ := json.Marshal(map[string]map[string]map[string]string{"clickhouse": sizes}) // strings always marshal
	folder.Write(sizesFile, text)
}
