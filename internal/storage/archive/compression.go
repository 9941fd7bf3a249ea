package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dsnet/compress/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow is the most memory that a stream may demand, as in the zstd command.
const maxWindow = 128 << 20

// A decompressor unpacks a stream. What it returns needs no closing.
type decompressor func(io.Reader) (io.Reader, error)

var byMagic = map[string]decompressor{
	"\x1f\x8b":               func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"\x28\xb5\x2f\xfd":       unZstd,
	"BZh":                    unBzip2,
	"\xfd7zXZ":               unXZ,
	"\x5d\x00\x00":           unLZMA,
	"\x04\x22\x4d\x18":       func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil },
	"\xff\x06\x00\x00sNaPpY": unSnappy,
	"\xff\x06\x00\x00S2sTwO": unSnappy,
}

// compressionOf returns nil for a file that is not compressed in a known way.
func compressionOf(name string, head []byte) decompressor {
	for magic, decompress := range byMagic {
		if bytes.HasPrefix(head, []byte(magic)) {
			return decompress
		}
	}
	if strings.HasSuffix(name, ".br") { // Brotli has no magic bytes
		return func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r, nil) }
	}
	return nil
}

// Decompress unpacks a compressed file that is no archive.
func Decompress(name string, file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	head, _ := buffered.Peek(buffered.Size()) // an error comes again with the next read
	decompress := compressionOf(name, head)
	if decompress == nil {
		return nil, errors.New("it is not compressed as its extension says")
	}
	return decompress(buffered)
}

// HasName reports whether a file is named as archives are.
func HasName(name string) bool {
	suffixes := []string{".zip", ".zipx", ".tgz", ".tzst"}
	return strings.Contains(name, ".tar") || slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func stored(r io.Reader) (io.Reader, error)    { return r, nil }
func unDeflate(r io.Reader) (io.Reader, error) { return flate.NewReader(r), nil }
func unBzip2(r io.Reader) (io.Reader, error)   { return bzip2.NewReader(r), nil }
func unSnappy(r io.Reader) (io.Reader, error)  { return s2.NewReader(r), nil }

// unZstd starts no goroutine.
func unZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
}

func unXZ(r io.Reader) (io.Reader, error) {
	return xz.ReaderConfig{DictCap: maxWindow}.NewReader(bufio.NewReader(r))
}

func unLZMA(r io.Reader) (io.Reader, error) {
	return lzma.ReaderConfig{DictCap: maxWindow}.NewReader(bufio.NewReader(r))
}

func needsTooMuchMemory(err error) bool {
	_, dictionary := errors.AsType[*lzma.ErrDictSize](err)
	return dictionary || errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}
