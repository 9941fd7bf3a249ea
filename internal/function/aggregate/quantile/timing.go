package quantile

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Timings holds milliseconds up to 30,000. It lists a few thousand, and then counts them in slots:
// one for each value below 1,024, and one for every 16 above.
//
// It is stored as a byte for its kind and a count. Listed values follow as UInt16. Slots follow as a UInt64 each
// or, if the count is small, as pairs of a UInt16 slot and a UInt64, which the slot 30,000 ends.
type Timings struct {
	listed []uint16
	slots  *[timingSlots + 1]uint64
	count  uint64
}

const (
	longestTiming = 30000
	fineTimings   = 1024
	timingStep    = 16
	timingSlots   = fineTimings + (longestTiming-fineTimings)/timingStep

	mostShortList = 31
	mostLongList  = 5672

	shortListKind = 1 // with a UInt16 count, where the others have a UInt64
	longListKind  = 2
	slotsKind     = 3
)

// Bytes returns the memory that the values take.
func (t *Timings) Bytes() int {
	if t.slots != nil {
		return 8 * timingSlots
	}
	return 2 * cap(t.listed)
}

// Add takes in X, with Words for its weights. It skips what is negative.
func (t *Timings) Add(rows *sketch.Rows, from, to int) {
	most := uint64(mostLongList)
	if rows.Words != nil {
		most = mostShortList
	}
	if t.slots != nil && rows.Words == nil {
		t.countAll(rows.X[from:to])
		return
	}
	for i := from; i < to; i++ {
		if !(rows.X[i] >= 0) {
			continue
		}
		timing, weight := uint16(min(rows.X[i], longestTiming)), rows.Weight(i)
		if t.slots == nil && (t.count+weight > most || rows.Words != nil && weight >= most) {
			t.moveToSlots()
		}
		t.add(timing, weight)
	}
}

// slotOf has no branch. The longest timing is counted in a slot of its own, which is not stored.
func slotOf(timing uint16) int {
	return min(int(timing), fineTimings+int(timing-fineTimings)/timingStep)
}

func (t *Timings) countAll(values []float64) {
	slots, count := t.slots, t.count
	for _, x := range values {
		if x >= longestTiming {
			x = longestTiming
		}
		if x >= 0 {
			slots[slotOf(uint16(x))]++
			count++
		}
	}
	t.count = count
}

func (t *Timings) add(timing uint16, weight uint64) {
	if t.count += weight; t.slots != nil {
		t.slots[slotOf(min(timing, longestTiming))] += weight
		return
	}
	for range weight {
		t.listed = append(t.listed, timing)
	}
}

func (t *Timings) addListed(listed []uint16) {
	if t.count += uint64(len(listed)); t.slots == nil {
		t.listed = append(t.listed, listed...)
		return
	}
	for _, timing := range listed {
		t.slots[slotOf(min(timing, longestTiming))]++
	}
}

func (t *Timings) moveToSlots() {
	listed := t.listed
	*t = Timings{slots: new([timingSlots + 1]uint64)}
	t.addListed(listed)
}

// Merge takes in other timings.
func (t *Timings) Merge(other *Timings) {
	if t.slots == nil && (other.slots != nil || t.count+other.count >= mostLongList) {
		t.moveToSlots()
	}
	t.addListed(other.listed)
	if other.slots != nil {
		t.count += other.count
		for i, count := range other.slots {
			t.slots[i] += count
		}
	}
}

// Quantiles sets a result for each level.
func (t *Timings) Quantiles(results, levels []float64) {
	slices.Sort(t.listed)
	for i, level := range levels {
		switch rank := level * float64(t.count); {
		case t.count == 0:
			results[i] = math.NaN()
		case t.slots == nil:
			results[i] = float64(t.listed[min(int(rank), len(t.listed)-1)])
		default:
			results[i] = float64(t.reaching(max(uint64(math.Ceil(rank)), 1)))
		}
	}
}

// reaching returns the value of the slot at which the counts add up to a rank. A wide slot stands
// for its start, moved by a hash so that results do not all look round.
func (t *Timings) reaching(rank uint64) int {
	var running uint64
	for slot, count := range t.slots[:timingSlots] {
		if running += count; running < rank {
			continue
		}
		if step := slot - fineTimings; step >= 0 {
			return fineTimings + step*timingStep + int(sketch.WangHash(uint64(step))%timingStep) - timingStep/2
		}
		return slot
	}
	return longestTiming
}

func (t *Timings) isDense() bool { return 2*t.count > timingSlots }

// Append appends the stored form.
func (t *Timings) Append(dst []byte) []byte {
	switch {
	case t.slots == nil && t.count <= mostShortList:
		return wire.Append(wire.Append(append(dst, shortListKind), uint16(t.count)), t.listed...)
	case t.slots == nil:
		return wire.Append(wire.Append(append(dst, longListKind), t.count), t.listed...)
	}
	if dst = wire.Append(append(dst, slotsKind), t.count); t.isDense() {
		return wire.Append(dst, t.slots[:timingSlots]...)
	}
	for slot, count := range t.slots[:timingSlots] {
		if count != 0 {
			dst = wire.Append(wire.Append(dst, uint16(slot)), count)
		}
	}
	return wire.Append[uint16](dst, longestTiming)
}

// Read reads the stored form.
func (t *Timings) Read(r *wire.Reader) {
	t.Borrow(r)
	t.listed = slices.Clone(t.listed)
}

// Borrow is Read that leaves listed values where they lie.
func (t *Timings) Borrow(r *wire.Reader) {
	kind := wire.Read[uint8](r)
	r.Require(kind >= shortListKind && kind <= slotsKind, "timings are of an unknown kind")
	if kind == shortListKind {
		t.count = r.Word(2)
	} else {
		t.count = r.Word(8)
	}
	if kind != slotsKind {
		t.listed = view.Values[uint16](r.Bytes(2 * r.Fit(t.count, 2)))
		return
	}
	if t.slots = new([timingSlots + 1]uint64); t.isDense() {
		copy(t.slots[:], wire.ReadAll[uint64](r, timingSlots))
		return
	}
	for slot := r.Word(2); slot != longestTiming && r.Require(slot < timingSlots, "a timing is out of range"); slot = r.Word(2) {
		t.slots[slot] = r.Word(8)
	}
}
