package scan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Strings that go from the scan to the result as they are, are decompressed into the memory
// that the result hands out. That spares the copy, which costs a quarter as much as decompressing.
const (
	// leastKeptBytes is what a row must take, its offset included, for the copy to matter.
	leastKeptBytes = 32
	// keptPieceBytes lets a piece have several frames to decode together. It need not fit a cache,
	// since nothing here reads the strings again.
	keptPieceBytes = 8 << 20
)

// keptStrings returns the places in the output of the strings that the sink keeps.
func keptStrings(request Request) (places []int) {
	for i, column := range request.Scan.Output {
		if view.Shared && column.Type().Kind == types.KindString && slices.Contains(request.Kept, column) {
			places = append(places, i)
		}
	}
	return places
}

// keptIn returns the places in the output of the columns that are worth reading in that way.
// Dead rows would have to be left out by a copy after all.
func (r *Reader) keptIn(seg segment) (places []int) {
	if seg.live != nil || r.part.Compact {
		return nil
	}
	for _, i := range r.job.keptStrings {
		if r.output.fields[i].rowBytes(r.worker.Context()) >= leastKeptBytes {
			places = append(places, i)
		}
	}
	return places
}
