// Package filehash computes the hash that checksums.txt and backups record for a whole file.
//
// The file is cut into pieces of 2048 bytes. Each is hashed with CityHash128 v1.0.2, seeded with the
// hash so far, which starts at zero.
package filehash

import (
	"context"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	piece    = 2048
	readSize = 128 * piece
)

// A Hash is stored as its low half and then its high half, both little-endian.
type Hash = city.U128

// Of returns the hash of data.
func Of(data []byte) Hash { return extend(Hash{}, data) }

// OfFile returns the hash of a file of any size.
func OfFile(ctx context.Context, file vfs.File) (hash Hash, err error) {
	err = errs.Guard(func() error {
		buf := make([]byte, min(file.Size(), readSize))
		for off := int64(0); off < file.Size(); off += readSize {
			data, err := file.Bytes(ctx, off, int(min(file.Size()-off, readSize)), buf)
			if err != nil {
				return err
			}
			hash = extend(hash, data)
		}
		return nil
	})
	return hash, err
}

func extend(hash Hash, data []byte) Hash {
	for len(data) > 0 {
		n := min(len(data), piece)
		hash, data = city.CH128Seed(data[:n], hash), data[n:]
	}
	return hash
}

// A Digest hashes a file as it is written. The zero value is that of an empty file.
type Digest struct {
	Size int64
	hash Hash
	rest []byte // less than a piece
}

// Add takes the next bytes of the file.
func (d *Digest) Add(data []byte) {
	d.Size += int64(len(data))
	if len(d.rest) > 0 {
		n := min(piece-len(d.rest), len(data))
		if d.rest, data = append(d.rest, data[:n]...), data[n:]; len(d.rest) < piece {
			return
		}
		d.hash = extend(d.hash, d.rest)
	}
	whole := len(data) - len(data)%piece
	d.hash, d.rest = extend(d.hash, data[:whole]), append(d.rest[:0], data[whole:]...)
}

// Sum returns the hash of the bytes so far.
func (d *Digest) Sum() Hash { return extend(d.hash, d.rest) }
