package aggregate

// Repeatable is the States of a function without arguments that can take many rows as one.
type Repeatable interface {
	// AddRepeated takes in times[i] rows of group groups[i].
	AddRepeated(groups []uint32, times []uint64)
}

func (s *Counts) AddRepeated(groups []uint32, times []uint64) {
	rows := s.Rows
	for i, group := range groups[:len(times)] {
		rows[group] += times[i]
	}
}
