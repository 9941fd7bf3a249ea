package misc

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// A rowFormat is one of the formats that spell a row without the names of its columns.
type rowFormat struct {
	style                 text.Style
	start, separator, end string
}

func rowFormatNamed(name string) (rowFormat, error) {
	switch strings.ToLower(name) {
	case "tsv", "tabseparated":
		return rowFormat{text.Escaped, "", "\t", "\n"}, nil
	case "tsvraw", "tabseparatedraw", "raw":
		return rowFormat{text.Raw, "", "\t", "\n"}, nil
	case "csv":
		return rowFormat{text.CSV, "", ",", "\n"}, nil
	case "values":
		return rowFormat{text.Quoted, "(", ",", ")"}, nil
	case "jsoncompacteachrow":
		return rowFormat{text.JSON, "[", ", ", "]\n"}, nil
	}
	return rowFormat{}, errs.Unsupported("the format %q; these are TSV, TSVRaw, CSV, Values and JSONCompactEachRow", name)
}

func bindFormatRow(b *function.Binding) (*function.Impl, error) {
	format, err := rowFormatNamed(b.ConstString(0))
	if b.Name == "formatRowNoNewline" {
		format.end = strings.TrimSuffix(format.end, "\n")
	}
	writers := make([]text.Writer, len(b.Args)-1)
	for i := 0; i < len(writers) && err == nil; i++ {
		writers[i], err = text.NewWriter(b.Type(i+1), format.style, b.Settings.SessionZone)
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		return textual.Build(in, 16*len(writers)*in.Rows, func(dst []byte, row int) []byte {
			before := format.start
			for i, write := range writers {
				dst, before = write(append(dst, before...), in.Args[i+1], row), format.separator
			}
			return append(dst, format.end...)
		}), nil
	}}, err
}
