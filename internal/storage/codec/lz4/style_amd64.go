//go:build !purego

package lz4

import "math"

// A style is a kernel's choice of the sequences that it decodes without a branch. Every style
// decodes every block; taking more sequences in stride makes each of them cost more.
type style uint8

const (
	plain18   style = iota // phrases, string sizes
	plain32                // URLs
	plain64                // long text
	repeat16               // narrow numbers
	repeat32               // numbers in short runs
	repeat64               // flags, wide numbers in runs
	literal32              // hashes
	styleCount
)

// Traits of a sequence that some styles have no room for.
const (
	overlaps = 1 << iota
	literalsOver14
	matchOver16
	matchOver18
	matchOver32
	matchOver64
	traitSets
)

// Costs are in cycles for a sequence, as measured on Zen 3.
var styleCosts = [styleCount]struct {
	base    float32
	detours int // the traits that take a sequence off the common path
}{
	plain18:   {5.5, overlaps | literalsOver14 | matchOver18},
	plain32:   {6.5, overlaps | literalsOver14 | matchOver32},
	plain64:   {8.3, overlaps | literalsOver14 | matchOver64},
	repeat16:  {6, literalsOver14 | matchOver16},
	repeat32:  {8, literalsOver14 | matchOver32},
	repeat64:  {11, literalsOver14 | matchOver64},
	literal32: {9, overlaps | matchOver32},
}

const detourCost = 36

// chooseStyle picks the cheapest style for a sample of a block's sequences.
//
// The sample starts at an arbitrary byte in the middle, since a block's start is not typical.
// Reading from there falls into step with the real sequences after a few wrong ones.
func chooseStyle(b Block) style {
	const wrong = 8
	if len(b.Src) < 1024 {
		return repeat64 // too little work to repay a sample
	}
	var seen [traitSets]uint16
	src, count := b.Src[len(b.Src)/2:], -wrong
	for limit := min(48+len(src)/256, 512); count < limit && len(src) > 2; count++ {
		token := int(src[0])
		literals, at := token>>4, 1
		if literals == 15 {
			literals, at = literals+int(src[1]), 2
		}
		if at += literals; at+3 > len(src) {
			break
		}
		long := flag(token&15 == 15)
		offset, length := int(src[at])|int(src[at+1])<<8, minMatch+token&15+long*int(src[at+2])
		seen[overlaps*flag(offset < length)|literalsOver14*flag(literals > 14 && literals <= 32)|
			matchOver16*flag(length > 16)|matchOver18*flag(length > 18)|
			matchOver32*flag(length > 32)|matchOver64*flag(length > 64)] += uint16(flag(count >= 0))
		src = src[at+2+long:]
	}

	var detours [styleCount]int
	for traits, n := range seen {
		for s := 0; n > 0 && s < len(detours); s++ {
			detours[s] += int(n) * flag(traits&styleCosts[s].detours != 0)
		}
	}
	best, least := plain32, float32(math.MaxFloat32)
	for s := range styleCount {
		if cost := styleCosts[s].base*float32(max(count, 1)) + detourCost*float32(detours[s]); cost < least {
			best, least = s, cost
		}
	}
	return best
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// advance decodes the first active streams until one stops, and returns its index.
func (s style) advance(streams *[maxStreams]stream, active int, table *patterns) int {
	switch s {
	case plain18:
		return advancePlain18(streams, active, table)
	case plain32:
		return advancePlain32(streams, active, table)
	case plain64:
		return advancePlain64(streams, active, table)
	case repeat16:
		return advanceRepeat16(streams, active, table)
	case repeat32:
		return advanceRepeat32(streams, active, table)
	case repeat64:
		return advanceRepeat64(streams, active, table)
	}
	return advanceLiteral32(streams, active, table)
}

//go:noescape
func advancePlain18(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advancePlain32(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advancePlain64(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advanceRepeat16(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advanceRepeat32(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advanceRepeat64(streams *[maxStreams]stream, active int, table *patterns) int

//go:noescape
func advanceLiteral32(streams *[maxStreams]stream, active int, table *patterns) int
