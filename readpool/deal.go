package readpool

import "math"

// minPartCost, in tasks, is what opening a part is taken to cost, however little of it is read.
// Higher, and a few tiny parts start goroutines; lower, and hundreds are opened one by one.
const minPartCost = 1.0 / 8

// workerBytes take longer to decode than a worker takes to start. A part with that many to read
// costs a whole task, however few rows they are.
const workerBytes = 512 << 10

// cost estimates in tasks what reading some granules of a part takes.
func cost(p piece, granuleBytes int64) float64 {
	granules := float64(p.granules)
	return max(granules/float64(p.taskSize), min(granules*float64(granuleBytes)/workerBytes, 1), minPartCost)
}

// newPiece copies the part's ranges, since cutting changes them.
func newPiece(ranges *PartRanges, settings *Settings) piece {
	p := piece{Task: Task{Part: ranges.Index}, taskSize: settings.taskSize(ranges)}
	for _, r := range ranges.Ranges {
		if r.End > r.Begin {
			p.Ranges = append(p.Ranges, r)
			p.granules += r.End - r.Begin
		}
	}
	return p
}

// deal returns an even share of the granules for each worker that the parts are worth.
func deal(parts []PartRanges, settings *Settings) []backlog {
	var (
		all       backlog
		disks     []backlog
		diskIndex = map[string]int{}
		tasks     float64
	)
	for i := range parts {
		p := newPiece(&parts[i], settings)
		if p.granules == 0 {
			continue
		}
		disk, ok := diskIndex[parts[i].Disk]
		if !ok {
			disk, disks = len(disks), append(disks, backlog{})
			diskIndex[parts[i].Disk] = disk
		}
		disks[disk].push(p)
		all.push(p)
		tasks += cost(p, parts[i].GranuleBytes)
	}
	workers := min(settings.Workers, int(math.Round(tasks)))
	if workers <= 1 {
		return []backlog{all}
	}
	return spread(disks, all.granules, workers)
}

// spread starts each worker on the next disk in turn. Only then does it fill up the shares that
// their disk was too small for, so that no disk is emptied before a worker has started on it.
func spread(disks []backlog, granules, workers int) []backlog {
	shares := make([]backlog, workers)
	size := func(worker int) int { return (granules + workers - 1 - worker) / workers }
	next := 0
	takeFromNextDisk := func(worker int) {
		for disks[next].granules == 0 {
			next = (next + 1) % len(disks)
		}
		disks[next].moveTo(&shares[worker], size(worker))
		next = (next + 1) % len(disks)
	}
	for worker := range shares {
		takeFromNextDisk(worker)
	}
	for worker := range shares {
		for shares[worker].granules < size(worker) {
			takeFromNextDisk(worker)
		}
	}
	return shares
}
