package format

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Result writes one result in any format. Its methods are called in their order here.
type Result interface {
	Write(vector.Batch) error
	Totals(vector.Batch) error
	Summarize(Summary) error
	Close() error
}

// A Summary is what some formats tell after the rows.
type Summary struct {
	Extremes vector.Batch // the minimums and the maximums, or no rows
	// RowsBeforeLimit takes the rows of the result. It is nil if there is no LIMIT.
	RowsBeforeLimit func(rows int64) (int64, error)

	Elapsed             time.Duration
	RowsRead, BytesRead int64
}

// prettyNames lists the formats that draw tables. None uses colour, and tables are long anyway.
func prettyNames() (names []string) {
	for _, suffix := range []string{"", "NoEscapes", "MonoBlock", "NoEscapesMonoBlock"} {
		names = append(names, "Pretty"+suffix, "PrettyCompact"+suffix)
	}
	return names
}

// Names returns the names of the formats, sorted.
func Names() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(append(prettyNames(), "JSON", "JSONCompact", "Native"), maps.Keys(layouts()))))
}

// Find returns the proper spelling, among some names, of a format's name in any case.
func Find(name string, names []string) (string, error) {
	if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(name, known) }); i >= 0 {
		return names[i], nil
	}
	return "", errs.Unsupported("%w", errs.Unknown("format", name, names))
}

// New returns the writer of a format, whose name may be in any case. It writes nothing yet.
func New(name string, out io.Writer, names []string, columnTypes []*types.Type, options text.Options) (Result, error) {
	return NewOnScreen(nil, name, out, names, columnTypes, options)
}

// NewOnScreen is New with tables that are fitted to a screen, unless that is nil.
func NewOnScreen(screen *Screen, name string, out io.Writer, names []string, columnTypes []*types.Type, options text.Options) (Result, error) {
	name, err := Find(name, Names())
	if err != nil {
		return nil, err
	}
	var result Result
	switch head := (columns{names, columnTypes, options}); {
	case name == "JSON" || name == "JSONCompact":
		result, err = newDocument(out, head, name == "JSONCompact")
	case name == "Native":
		result = &native{out: out, head: head}
	case strings.HasPrefix(name, "Pretty"):
		result, err = newPretty(out, head, strings.HasPrefix(name, "PrettyCompact"), screen)
	default:
		result, err = newStreaming(layouts()[name](head), out, head)
	}
	return fillingStates{result, types.Tuple(columnTypes...)}, err
}
