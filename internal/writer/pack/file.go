package pack

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// A frame ends at the first mark after leastFrame bytes, and anywhere at mostFrame.
const (
	leastFrame = 64 << 10
	mostFrame  = 1 << 20
)

// A file is one that checksums.txt lists.
type file struct {
	name    string
	pending []byte // what the output has yet to get
	stored  filehash.Digest
	decoded *filehash.Digest // nil unless the file is frames
}

func (f *file) size() int { return int(f.stored.Size) + len(f.pending) }

func (f *file) addNumber(n int) { f.pending = binary.LittleEndian.AppendUint64(f.pending, uint64(n)) }

func (f *file) addFrames(data []byte, compress frame.Method) {
	f.decoded.Add(data)
	for piece := range slices.Chunk(data, mostFrame) {
		f.pending = frame.Append(f.pending, piece, compress)
	}
}

func (f *file) drain(out Output) error {
	f.stored.Add(f.pending)
	err := out(f.name, f.pending)
	f.pending = f.pending[:0]
	return err
}

// A markedStream is a stream that is compressed as it grows. Its Data is the present frame.
type markedStream struct {
	encode.Stream
	compress      frame.Method
	frames, marks file
}

func newStream(name, suffix, marksSuffix string, compress frame.Method) *markedStream {
	return &markedStream{compress: compress, frames: file{name: name + suffix, decoded: new(filehash.Digest)}, marks: file{name: name + marksSuffix}}
}

// flush ends the present frame.
func (s *markedStream) flush() {
	s.frames.addFrames(s.Data, s.compress)
	s.Data = s.Data[:0]
}

// mark records where the next byte will lie.
func (s *markedStream) mark() {
	if len(s.Data) >= leastFrame {
		s.flush()
	}
	s.marks.addNumber(s.frames.size())
	s.marks.addNumber(len(s.Data))
}

// checksums returns checksums.txt for files that have been drained.
func checksums(files []*file) []byte {
	list := binary.AppendUvarint(nil, uint64(len(files)))
	describe := func(digest *filehash.Digest) {
		hash := digest.Sum()
		list = binary.AppendUvarint(list, uint64(digest.Size))
		list = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(list, hash.Low), hash.High)
	}
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b *file) int { return strings.Compare(a.name, b.name) }) {
		list = append(binary.AppendUvarint(list, uint64(len(f.name))), f.name...)
		if describe(&f.stored); f.decoded == nil {
			list = append(list, 0)
		} else {
			list = append(list, 1)
			describe(f.decoded)
		}
	}
	text := file{pending: []byte("checksums format version: 4\n"), decoded: new(filehash.Digest)}
	text.addFrames(list, frame.LZ4)
	return text.pending
}
