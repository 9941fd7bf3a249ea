package outfile

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/base/errs"
)

const defaultLevel = 3 // as in ClickHouse

// A Compression is that of a whole file. The zero value is none.
type Compression struct {
	method string
	level  int
}

// methods holds the compressions by extension. Those that we cannot write are there to be refused.
var methods = map[string]string{
	"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd",
	"xz": "xz", "lzma": "lzma", "bz2": "bz2", "lz4": "lz4", "br": "br", "deflate": "deflate", "snappy": "snappy", "zip": "zip",
}

var highestLevels = map[string]int{"gzip": gzip.BestCompression, "zstd": 22}

// ChooseCompression returns the method that is named, or else the one of the path's extension, and
// the path without such an extension. The method and the level may be empty.
func ChooseCompression(path, method, level string) (c Compression, inner string, err error) {
	inner = path
	implied, ok := methods[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]
	if ok {
		inner = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if method = strings.ToLower(method); method == "" || method == "auto" {
		method = implied
	}
	if method == "" || method == "none" {
		return Compression{}, inner, nil
	}
	c.method = methods[method]
	highest, ok := highestLevels[c.method]
	if !ok {
		return c, "", errs.Unsupported("writing the compression %s; there are gzip (.gz) and zstd (.zst)", method)
	}
	if c.level, err = strconv.Atoi(cmp.Or(level, strconv.Itoa(defaultLevel))); err != nil || c.level < 1 || c.level > highest {
		return c, "", fmt.Errorf("the level of %s must be from 1 to %d", c.method, highest)
	}
	return c, inner, nil
}

func (c Compression) newWriter(out io.Writer) (io.WriteCloser, error) {
	switch c.method {
	case "gzip":
		return gzip.NewWriterLevel(out, c.level)
	case "zstd":
		return zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(c.level)))
	}
	return uncompressed{out}, nil
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }
