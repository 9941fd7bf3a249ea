package input

import (
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
)

// GuessRows returns about how many rows some bytes of text have.
func GuessRows(bytes int64, columns []Column) float64 {
	const bytesPerField = 8
	return float64(bytes) / float64(bytesPerField*len(columns))
}

// A Table is data that a query can read, as often as it needs to.
type Table struct {
	Columns []Column
	Rows    float64 // an estimate
	// Read takes Columns, of which some may be marked Unused.
	Read func(columns []Column, emit func(Block) error) error
}

// ParseStructure reads "name Type, ...". For "auto" it returns nil, which asks for inference.
func ParseStructure(structure string) ([]Column, error) {
	if structure == "auto" {
		return nil, nil
	}
	t, err := types.Parse("Tuple(" + structure + ")")
	if err != nil {
		return nil, fmt.Errorf("the structure: %w", err)
	}
	if t.Names == nil {
		return nil, fmt.Errorf("the structure %q must name its columns, as in 'id UInt64, name String'", structure)
	}
	return declared(t.Names, t.Elems)
}

// OfText returns a table of text in memory. Its columns are inferred if they are nil.
func OfText(text string, format Format, columns []Column, s *settings.Settings) (_ *Table, err error) {
	if columns == nil {
		if columns, err = Infer(strings.NewReader(text), format, s); err != nil {
			return nil, err
		}
	}
	return &Table{columns, GuessRows(int64(len(text)), columns), func(columns []Column, emit func(Block) error) error {
		return Read(strings.NewReader(text), format, columns, s, emit)
	}}, nil
}
