package readpool

import "github.com/mergetree/mergetree/internal/storage/part"

// PartRanges is what is to be read of one data part.
type PartRanges struct {
	Index  int // the caller's name for it, which tasks repeat
	Disk   string
	Ranges []part.MarkRange // ascending

	// The size of an average granule: its rows, and its bytes in the columns that are read.
	// Zero means unknown.
	GranuleRows, GranuleBytes int64
}

// A Task is some granules of one part, ascending. Ranges belongs to the worker that got it.
type Task struct {
	Part   int // the part's Index
	Ranges []part.MarkRange
}

// A piece is the granules of one part that lie in one queue.
type piece struct {
	Task
	granules int
	taskSize int // granules in a full task of this part
}

// cut removes the first n granules, at least one, and returns them.
func (p *piece) cut(n int) piece {
	head := piece{Task: Task{Part: p.Part}, granules: n, taskSize: p.taskSize}
	p.granules -= n
	for n > 0 {
		first := &p.Ranges[0]
		taken := min(n, first.End-first.Begin)
		head.Ranges = append(head.Ranges, part.MarkRange{Begin: first.Begin, End: first.Begin + taken})
		n -= taken
		if first.Begin += taken; first.Begin == first.End {
			p.Ranges = p.Ranges[1:]
		}
	}
	return head
}

// A backlog is pieces in the order in which they are to be read.
type backlog struct {
	pieces   []piece
	granules int
}

func (b *backlog) push(p piece) {
	b.pieces = append(b.pieces, p)
	b.granules += p.granules
}

// pop removes up to n granules of the first piece.
func (b *backlog) pop(n int) piece {
	first := &b.pieces[0]
	head := first.cut(min(n, first.granules))
	if first.granules == 0 {
		b.pieces = b.pieces[1:]
	}
	b.granules -= head.granules
	return head
}

// moveTo moves granules from the front until other has n, or none are left.
func (b *backlog) moveTo(other *backlog, n int) {
	for b.granules > 0 && other.granules < n {
		other.push(b.pop(n - other.granules))
	}
}

// splitOff keeps the first n granules and returns the rest.
func (b *backlog) splitOff(n int) backlog {
	rest := *b
	*b = backlog{}
	rest.moveTo(b, n)
	return rest
}
