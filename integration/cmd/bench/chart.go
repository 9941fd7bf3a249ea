package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// writeChart draws a bar for each query, against lines at half and all of ClickHouse's time.
func writeChart(path string, ratios []float64) error {
	const left, top, plotWidth, rowHeight = 150, 44, 480, 22
	scale, bottom := plotWidth/max(1, slices.Max(ratios)), top+rowHeight*len(ratios)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", left+plotWidth+60, bottom+10)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	fmt.Fprintf(&svg, `<text x="%d" y="16" font-weight="bold">mergetree's time over ClickHouse's (shorter is better)</text>`+"\n", left)
	for _, mark := range []float64{0.5, 1} {
		x := left + mark*scale
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#999" stroke-dasharray="3"/><text x="%.0f" y="%d" text-anchor="middle">%.1f</text>`+"\n", x, top-4, bottom, x, top-8, mark)
	}
	for i, value := range ratios {
		y := top + i*rowHeight
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+14, queries[i].name)
		fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="16" fill="#2b6cb0"/>`, left, y+2, value*scale)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%.2f</text>`+"\n", left+value*scale+5, y+14, value)
	}
	svg.WriteString("</svg>\n")
	return os.WriteFile(path, []byte(svg.String()), 0o644)
}
