package frame

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/codec"
	"github.com/mergetree/mergetree/internal/storage/codec/lz4"
)

// A window is the decoded bytes of consecutive frames, less perhaps the start of the first.
type window struct {
	data   []byte // has simd.Slack bytes of spare capacity, unless it is empty
	frames []span
	end    uint64 // offset of the frame that follows

	buffer  *bytepool.Buffer // holds data, unless that is a stored frame used where it lies
	stored  *bytepool.Buffer // holds such a frame, unless the source gave a view
	pending []fetched
	blocks  []lz4.Block

	// While roomWanted is set, frames are decoded into new memory that is never reused. It starts with room.
	roomWanted int
	room       []byte

	stop  Position // while it is set, the rest of its frame need not be decoded
	spent bool     // the last frame may lack its end
}

// A span places a frame in the window.
type span struct {
	offset uint64
	start  int // negative once the frame's first bytes are dropped
	size   int
}

// moveTo empties the window and puts it before the frame at offset.
func (w *window) moveTo(offset uint64) {
	w.dropPending()
	w.stored.Release()
	w.data, w.frames, w.end, w.stored, w.spent = nil, w.frames[:0], offset, nil, false
}

func (w *window) release() {
	w.moveTo(0)
	w.buffer.Release()
	w.buffer = nil
}

func (w *window) dropPending() {
	for i := range w.pending {
		w.pending[i].buffer.Release()
	}
	clear(w.pending)
	clear(w.blocks)
	w.pending, w.blocks = w.pending[:0], w.blocks[:0]
}

func (w *window) bytes(start, end int) []byte {
	if start == end {
		return nothing[:0]
	}
	return w.data[start:end]
}

// index returns the place of p in data, if the window has it.
func (w *window) index(p Position) (int, bool) {
	i, found := slices.BinarySearchFunc(w.frames, p.Frame, func(s span, offset uint64) int {
		return cmp.Compare(s.offset, offset)
	})
	if !found {
		return len(w.data), p == Position{Frame: w.end}
	}
	s := w.frames[i]
	at := s.start + int(p.Offset)
	return at, p.Offset <= uint64(s.size) && at >= 0
}

// position is the inverse of index.
func (w *window) position(at int) Position {
	for _, s := range w.frames {
		if at < s.start+s.size {
			return Position{s.offset, uint64(at - s.start)}
		}
	}
	return Position{Frame: w.end}
}

// wantsCompany reports whether the pending frames would decode faster with one more.
//
// Small frames, which hold numbers, go best in threes. Large ones hold text: a third gains
// nothing, and only pushes the others out of the cache before their use.
func (w *window) wantsCompany() bool {
	const small, large = 256 << 10, 2 << 20
	if len(w.pending) == 0 {
		return false
	}
	last := &w.pending[len(w.pending)-1]
	if last.Method != codec.LZ4 || last.Payload >= last.Decoded || last.Decoded > large {
		return false
	}
	if last.Decoded > small {
		return len(w.pending)%2 != 0
	}
	return len(w.pending)%3 != 0
}

// decodePending drops the first bytes of the window and appends the pending frames.
func (w *window) decodePending(drop int) error {
	defer w.dropPending()
	kept := w.data[drop:]
	w.frames = slices.DeleteFunc(w.frames, func(s span) bool { return s.start+s.size < drop })
	for i := range w.frames {
		w.frames[i].start -= drop
	}
	size := len(kept)
	for i := range w.pending {
		f := &w.pending[i]
		w.frames = append(w.frames, span{f.offset, size, f.Decoded})
		size, w.end = size+f.Decoded, f.end()
	}
	if len(kept) == 0 && len(w.pending) == 1 && w.adopt(&w.pending[0]) {
		return nil
	}
	w.resize(kept, size)
	return w.decodeInto(w.data[len(kept):])
}

// adopt makes the window a view of a frame, if that is stored as it is.
func (w *window) adopt(f *fetched) bool {
	data, ok := f.Stored(f.payload)
	if !ok || cap(data)-len(data) < simd.Slack {
		return false
	}
	w.stored.Release()
	w.data, w.stored, f.buffer = data, f.buffer, nil
	return true
}

// resize makes data size bytes that begin with kept.
func (w *window) resize(kept []byte, size int) {
	if n := w.roomWanted; n > 0 {
		block := bytepool.Fresh(n + size + simd.Slack)
		w.room, w.data = block[:n:n], block[n:n+size]
	} else {
		if old := w.buffer; old.Len() < size+simd.Slack {
			w.buffer = bytepool.Get(size + simd.Slack)
			defer old.Release()
		}
		w.data = w.buffer.Bytes[:size]
	}
	copy(w.data, kept)
	w.stored.Release()
	w.stored = nil
}

// decodeInto decodes the pending frames back to back. LZ4 frames go last and together: they
// stay within their bounds, while the others may scribble on the start of the next.
func (w *window) decodeInto(dst []byte) error {
	for i := range w.pending {
		f := &w.pending[i]
		if f.Method == codec.LZ4 {
			w.blocks = append(w.blocks, lz4.Block{Dst: dst[:f.Decoded], Src: f.payload, Unneeded: w.unneeded(f)})
		} else if err := codec.Decode(f.Method, dst[:f.Decoded], f.payload); err != nil {
			return atOffset(f.offset, err)
		}
		dst = dst[f.Decoded:]
	}
	bad := lz4.Decode(w.blocks)
	for i := 0; bad >= 0; i++ {
		if f := &w.pending[i]; f.Method == codec.LZ4 {
			if bad--; bad < 0 {
				return atOffset(f.offset, codec.Malformed(codec.LZ4))
			}
		}
	}
	return nil
}

func (w *window) unneeded(f *fetched) int {
	if w.stop.Frame != f.offset || w.stop.Offset == 0 {
		return 0
	}
	return f.Decoded - int(min(w.stop.Offset, uint64(f.Decoded)))
}
