// Package output knows every output format: those of package format, and Parquet and Arrow, which
// the root package must not link.
package output

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/result/toarrow"
	"github.com/mergetree/mergetree/internal/result/toparquet"
)

// A Format is the proper spelling of a format's name.
type Format string

// The formats that are not package format's.
const (
	parquet     Format = "Parquet"
	arrowFile   Format = "Arrow"
	arrowStream Format = "ArrowStream"
)

// extensions holds those that are not the name of their format.
var extensions = map[string]Format{
	"": "TSV", "txt": "TSV", "md": "Markdown", "sql": "SQLInsert", "bin": "RowBinary", "feather": arrowFile, "arrows": arrowStream,
}

// Names returns the names of the formats, sorted.
func Names() []string {
	return slices.Sorted(slices.Values(append(format.Names(), string(parquet), string(arrowFile), string(arrowStream))))
}

// Find returns the format of a name, which may be in any case.
func Find(name string) (Format, error) {
	found, err := format.Find(name, Names())
	return Format(found), err
}

// OfFile returns the format that a file's extension stands for.
func OfFile(name string) (Format, error) {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	if f, ok := extensions[extension]; ok {
		return f, nil
	}
	f, err := Find(extension)
	if err != nil {
		return "", errs.Unsupported("no format has the extension .%s; name one with --format or FORMAT", extension)
	}
	return f, nil
}

// IsBinary reports whether the format is no text.
func (f Format) IsBinary() bool {
	return f.StandsAlone() || f == "Native" || strings.HasPrefix(string(f), "RowBinary")
}

// StandsAlone reports whether a reader would miss rows if a file held anything beside one result.
func (f Format) StandsAlone() bool { return f == parquet || f == arrowFile || f == arrowStream }

// A Writer writes one result. It may keep the batches that it is given.
type Writer interface {
	Write(vector.Batch) error
	Totals(vector.Batch) error
	Close() error
}

// NewWriter returns the writer of a result, whose tables are fitted to a screen unless that is nil.
func (f Format) NewWriter(screen *format.Screen, out io.Writer, names []string, columnTypes []*types.Type, options text.Options) (Writer, error) {
	switch f {
	case parquet:
		return toparquet.NewWriter(out, names, columnTypes, options)
	case arrowFile, arrowStream:
		converter, err := toarrow.NewConverter(names, columnTypes, options)
		if err != nil {
			return nil, err
		}
		if f == arrowStream {
			return converter.NewStreamWriter(out, options), nil
		}
		return converter.NewFileWriter(out, options)
	}
	return format.NewOnScreen(screen, string(f), out, names, columnTypes, options)
}
