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

func rowFormatNamed(name string, options text.Options) (rowFormat, error) {
	delimited := func(style text.Style) (rowFormat, error) {
		separator, end := options.Delimiters(style)
		return rowFormat{style, "", separator, end}, nil
	}
	switch strings.ToLower(name) {
	case "tsv", "tabseparated":
		return delimited(text.Escaped)
	case "tsvraw", "tabseparatedraw", "raw":
		return delimited(text.Raw)
	case "csv":
		return delimited(text.CSV)
	case "values":
		return rowFormat{text.Quoted, "(", ",", ")"}, nil
	case "jsoncompacteachrow":
		return rowFormat{text.JSON, "[", ", ", "]\n"}, nil
	}
	return rowFormat{}, errs.Unsupported("the format %q; these are TSV, TSVRaw, CSV, Values and JSONCompactEachRow", name)
}

func bindFormatRow(b *function.Binding) (*function.Impl, error) {
	options := text.OptionsOf(b.Settings)
	format, err := rowFormatNamed(b.ConstString(0), options)
	if b.Name == "formatRowNoNewline" {
		format.end = strings.TrimSuffix(format.end, "\n")
	}
	writers := make([]text.Writer, len(b.Args)-1)
	for i := 0; i < len(writers) && err == nil; i++ {
		writers[i], err = options.NewWriter(b.Type(i+1), format.style)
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
