// Package frame reads and writes ClickHouse's compressed files.
//
// Such a file is a sequence of frames:
//
//	16 bytes  CityHash128 v1.0.2 of the rest of the frame, low half first
//	 9 bytes  the header of package codec: method, stored size, decoded size
//	          the payload
//
// The decoded payloads form one stream of bytes. A frame may end anywhere in it, also inside
// a value. Marks address the stream by Position.
package frame

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mergetree/mergetree/internal/storage/codec"
)

const (
	checksumSize = 16
	prefixSize   = checksumSize + codec.HeaderSize
)

// An Input is the bytes of a compressed file.
type Input interface {
	Size() int64
	// Bytes returns the n bytes at off: either a view of memory that stays valid and unchanged
	// while the input is open, or buf, grown if need be, filled with them.
	// Nothing past the view may be touched.
	Bytes(off int64, n int, buf []byte) ([]byte, error)
}

// Memory is an Input held in memory.
type Memory []byte

// Size implements Input.
func (m Memory) Size() int64 { return int64(len(m)) }

// Bytes implements Input.
func (m Memory) Bytes(off int64, n int, _ []byte) ([]byte, error) {
	if off < 0 || n < 0 || off > m.Size()-int64(n) {
		return nil, io.ErrUnexpectedEOF
	}
	return m[off:][:n:n], nil
}

// A Position addresses a decoded byte. The end of one frame and the start of the next are
// two positions of the same byte.
type Position struct {
	Frame  uint64 // offset of a frame in the file
	Offset uint64 // offset in that frame's decoded bytes
}

// Compare orders positions by frame and then by offset.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Frame, other.Frame), cmp.Compare(p.Offset, other.Offset))
}

// String returns the position as (frame, offset).
func (p Position) String() string { return fmt.Sprintf("(%d, %d)", p.Frame, p.Offset) }

// atOffset adds a frame's place in its file to an error.
func atOffset(offset uint64, err error) error {
	return fmt.Errorf("frame at offset %d: %w", offset, err)
}
