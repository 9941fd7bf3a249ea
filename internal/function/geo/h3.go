package geo

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// An h3Cell is an index of Uber's H3 grid. From the top it has 4 bits of mode after a zero, 3 reserved
// ones, 4 of resolution, 7 of base cell, and a digit of 3 bits for each of 15 resolutions. Unused digits are 7.
//
// Only the functions that follow from these bits are here. Those of positions need H3's library, which is C.
type h3Cell uint64

const (
	finestResolution = 15
	baseCells        = 122
	unusedDigit      = 7
	// mostCells bounds the children of one batch.
	mostCells = 1 << 24
)

var pentagonBases = [...]int{4, 14, 24, 38, 49, 58, 63, 72, 83, 97, 107, 117}

func baseCell(number int) h3Cell { return 1<<59 | h3Cell(number)<<45 | digitsAfter(0) }

// digitsAfter returns the bits of the digits that a resolution does not use.
func digitsAfter(resolution int) h3Cell { return 1<<(3*(finestResolution-resolution)) - 1 }

func (c h3Cell) resolution() int          { return int(c >> 52 & 0xf) }
func (c h3Cell) base() int                { return int(c >> 45 & 0x7f) }
func (c h3Cell) digit(resolution int) int { return int(c >> (3 * (finestResolution - resolution)) & 7) }

// at returns the cell's ancestor or its central descendant.
func (c h3Cell) at(resolution int) h3Cell {
	return c&^(0xf<<52|digitsAfter(c.resolution())) | h3Cell(resolution)<<52 | digitsAfter(resolution)
}

func (c h3Cell) isPentagon() bool {
	return slices.Contains(pentagonBases[:], c.base()) && c == baseCell(c.base()).at(c.resolution())
}

func (c h3Cell) isValid() bool {
	if c>>56 != 1<<3 || c.base() >= baseCells || c != c.at(c.resolution()) {
		return false
	}
	for r := 1; r <= c.resolution(); r++ {
		if c.digit(r) == unusedDigit || c.digit(r) == 1 && c.at(r-1).isPentagon() { // a pentagon lacks that child
			return false
		}
	}
	return true
}

func (c h3Cell) appendDescendants(cells []uint64, resolution int) []uint64 {
	next := c.resolution() + 1
	if next > resolution {
		return append(cells, uint64(c))
	}
	for digit := range h3Cell(unusedDigit) {
		if digit != 1 || !c.isPentagon() {
			cells = (c.at(next) | digit<<(3*(finestResolution-next))).appendDescendants(cells, resolution)
		}
	}
	return cells
}

func h3Defs() []function.Def {
	flag := func(ok bool) uint64 { return uint64(numeric.Flag(ok)) }
	return []function.Def{
		define("h3IsValid", 1, 1, func(b *function.Binding) (*function.Impl, error) {
			b.Require(b.Type(0).Kind == types.KindUInt64)
			return &function.Impl{Type: types.UInt8, Total: true, Kernel: function.Map(func(c uint64) uint8 { return numeric.Flag(h3Cell(c).isValid()) })}, nil
		}, "Whether a number is an H3 cell."),
		define("h3GetResolution", 1, 1, ofCell(types.UInt8, func(c h3Cell, _ int) uint64 { return uint64(c.resolution()) }), "An H3 cell's resolution."),
		define("h3GetBaseCell", 1, 1, ofCell(types.UInt8, func(c h3Cell, _ int) uint64 { return uint64(c.base()) }), "The number of an H3 cell's base cell."),
		define("h3IsPentagon", 1, 1, ofCell(types.UInt8, func(c h3Cell, _ int) uint64 { return flag(c.isPentagon()) }), "Whether an H3 cell is a pentagon."),
		define("h3IsResClassIII", 1, 1, ofCell(types.UInt8, func(c h3Cell, _ int) uint64 { return uint64(c.resolution() % 2) }), "Whether an H3 cell's resolution is odd."),
		define("h3ToParent", 2, 2, ofCell(types.UInt64, func(c h3Cell, r int) uint64 { return uint64(c.at(r)) * flag(r <= c.resolution()) }),
			"The H3 cell around one at a coarser resolution, or 0."),
		define("h3ToCenterChild", 2, 2, ofCell(types.UInt64, func(c h3Cell, r int) uint64 { return uint64(c.at(r)) * flag(r >= c.resolution()) }),
			"The H3 cell amid one at a finer resolution, or 0."),
		define("h3ToChildren", 2, 2, bindChildren, "The H3 cells within one at a finer resolution."),
		define("h3ToString", 1, 1, bindCellText, "An H3 cell in hexadecimal."),
		textual.Fallible("stringToH3", "The inverse of h3ToString.", 1, types.UInt64, parseCells),
	}
}

func requireCell(b *function.Binding) {
	b.Require(b.Type(0).Kind == types.KindUInt64 && (len(b.Args) == 1 || b.Type(1).Kind == types.KindUInt8))
}

// eachCell visits each row's cell and optional resolution, if they are valid.
func eachCell(in *function.Input, visit func(row int, c h3Cell, resolution int) error) error {
	for row, cell := range function.Values[uint64](in, 0) {
		var resolution int
		if len(in.Args) == 2 {
			resolution = int(vector.At[uint8](in.Args[1], row))
		}
		if !h3Cell(cell).isValid() {
			return fmt.Errorf("%d is not an H3 cell", cell)
		} else if resolution > finestResolution {
			return fmt.Errorf("the resolution must be at most %d", finestResolution)
		}
		if err := visit(row, h3Cell(cell), resolution); err != nil {
			return err
		}
	}
	return nil
}

func ofCell(result *types.Type, f func(c h3Cell, resolution int) uint64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		requireCell(b)
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			results := function.Results[uint64](in)
			err := eachCell(in, func(row int, c h3Cell, resolution int) error {
				results[row] = f(c, resolution)
				return nil
			})
			return numeric.Store(in.Arena, result, vector.Of(results...)), err
		}}, nil
	}
}

func bindChildren(b *function.Binding) (*function.Impl, error) {
	requireCell(b)
	return &function.Impl{Type: types.Array(types.UInt64), Kernel: func(in *function.Input) (vector.Vector, error) {
		var cells []uint64
		offsets := vector.Zeros[int](in.Arena, in.Rows+1)
		err := eachCell(in, func(row int, c h3Cell, resolution int) error {
			if resolution >= c.resolution() {
				total := len(cells) + int(math.Pow(7, float64(resolution-c.resolution())))
				if total > mostCells {
					return errs.Limit("one batch would hold more than %d H3 cells", mostCells)
				}
				in.Arena.Afford(8 * total)
				cells = c.appendDescendants(cells, resolution)
			}
			offsets[row+1] = len(cells)
			return nil
		})
		return &vector.Array{Offsets: offsets, Elems: vector.Of(cells...)}, err
	}}, nil
}

func bindCellText(b *function.Binding) (*function.Impl, error) {
	requireCell(b)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		texts := vector.NewStrings(in.Arena, in.Rows, 16*in.Rows)
		err := eachCell(in, func(_ int, c h3Cell, _ int) error {
			texts.Data = strconv.AppendUint(texts.Data, uint64(c), 16)
			texts.EndRow()
			return nil
		})
		return texts, err
	}}, nil
}

func parseCells(in *function.Input) (_ vector.Vector, err error) {
	column, cells := in.Strings(0), function.Results[uint64](in)
	for row := range cells {
		digits := strings.TrimPrefix(strings.TrimRight(view.String(column.At(row)), "\x00"), "0x")
		if cells[row], err = strconv.ParseUint(digits, 16, 64); err != nil {
			return nil, fmt.Errorf("stringToH3: %.40q is not an H3 cell", column.At(row))
		}
	}
	return vector.Of(cells...), nil
}
