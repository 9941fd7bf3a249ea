package format

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Result writes one result in any format.
type Result interface {
	Write(vector.Batch) error
	Totals(vector.Batch) error
	Close() error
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
	return slices.Sorted(slices.Values(slices.AppendSeq(prettyNames(), maps.Keys(layouts()))))
}

// Find returns the proper spelling of a format's name, which may be in any case.
func Find(name string) (string, error) {
	names := Names()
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
	name, err := Find(name)
	if err != nil {
		return nil, err
	}
	var result Result
	if head := (columns{names, columnTypes, options}); strings.HasPrefix(name, "Pretty") {
		result, err = newPretty(out, head, strings.HasPrefix(name, "PrettyCompact"), screen)
	} else {
		result, err = newStreaming(layouts()[name](head), out, head)
	}
	return fillingStates{result, types.Tuple(columnTypes...)}, err
}
