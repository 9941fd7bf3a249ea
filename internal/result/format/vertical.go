package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
)

func vertical(head columns) layout {
	gaps, widest := delimited{text.Plain, "", "\n", "\n"}.gaps(len(head.names)), 0
	for _, name := range head.names {
		widest = max(widest, utf8.RuneCountInString(name))
	}
	for i, name := range head.names {
		gaps[i] += fmt.Sprintf("%-*s", widest+2, name+":")
	}
	return layout{
		style: text.Plain, gaps: gaps, lead: rowTitle,
		afterRows: "\n", totals: "\nTotals:\n───────\n", extremes: [2]string{"\nMin:\n────\n", "\nMax:\n────\n"},
		polish: func(dst []byte, start, column int) []byte {
			switch t := head.types[column].Bare(); {
			case t.IsNumber():
				return AppendMagnitude(dst, dst[start:])
			case t.Kind == types.KindJSON:
				var indented bytes.Buffer
				if json.Indent(&indented, dst[start:], "", "    ") == nil {
					return append(dst[:start], indented.Bytes()...)
				}
			}
			return dst
		},
	}
}

func rowTitle(dst []byte, row int64) []byte {
	if row > 1 {
		dst = append(dst, '\n')
	}
	width := len("Row :") + len(strconv.FormatInt(row+1, 10)) // ClickHouse measures the next row's number
	return fmt.Appendf(dst, "Row %d:\n%s\n", row, strings.Repeat("─", width))
}

// AppendMagnitude appends a remark such as " -- 12.35 million" if the text is of a number above a million.
func AppendMagnitude(dst, number []byte) []byte {
	x, err := strconv.ParseFloat(string(number), 64)
	if err != nil || math.IsInf(x, 0) || !(math.Abs(x) > 1e6) {
		return dst
	}
	var unit string
	for _, unit = range [...]string{"thousand", "million", "billion", "trillion", "quadrillion"} {
		if x /= 1000; math.Abs(x) < 1000 {
			break
		}
	}
	return fmt.Appendf(dst, " -- %.2f %s", x, unit)
}
