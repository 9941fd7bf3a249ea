package pack

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// A frame ends at the first mark after leastFrame bytes, and anywhere at mostFrame.
const (
	leastFrame = 64 << 10
	mostFrame  = 1 << 20
)

type file struct {
	data   []byte
	framed bool
	plain  []byte // what the frames hold
}

// A markedStream is a stream that is compressed as it grows.
type markedStream struct {
	encode.Stream
	frames []byte
	done   int // the bytes of Data that are in frames
	marks  []byte
}

// flush ends the present frame.
func (s *markedStream) flush() {
	for piece := range slices.Chunk(s.Data[s.done:], mostFrame) {
		s.frames = frame.Append(s.frames, piece, frame.LZ4)
	}
	s.done = len(s.Data)
}

// mark records where the next byte will lie.
func (s *markedStream) mark() {
	if len(s.Data)-s.done >= leastFrame {
		s.flush()
	}
	s.record(len(s.frames))
	s.record(len(s.Data) - s.done)
}

func (s *markedStream) record(n int) { s.marks = binary.LittleEndian.AppendUint64(s.marks, uint64(n)) }

// addStream adds a stream's data and its marks.
func (w *writer) addStream(name, suffix string, s *markedStream) {
	s.flush()
	w.files[name+suffix] = file{data: s.frames, framed: true, plain: s.Data}
	switch {
	case w.compact:
		w.add(name+".mrk3", s.marks)
	case w.adaptive():
		w.add(name+".mrk2", s.marks)
	default:
		w.add(name+".mrk", s.marks)
	}
}

func checksums(files map[string]file) []byte {
	var list markedStream
	describe := func(data []byte) {
		hash := filehash.Of(data)
		list.Data = binary.AppendUvarint(list.Data, uint64(len(data)))
		list.Data = binary.LittleEndian.AppendUint64(list.Data, hash.Low)
		list.Data = binary.LittleEndian.AppendUint64(list.Data, hash.High)
	}
	list.Data = binary.AppendUvarint(nil, uint64(len(files)))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		list.Data = append(binary.AppendUvarint(list.Data, uint64(len(name))), name...)
		if describe(f.data); f.framed {
			list.Data = append(list.Data, 1)
			describe(f.plain)
		} else {
			list.Data = append(list.Data, 0)
		}
	}
	list.flush()
	return append([]byte("checksums format version: 4\n"), list.frames...)
}
