package settings

// PrepareSalvage turns off, if Salvage is set, the shortcuts that would read a table's files
// before or after its damaged granules are set aside.
func (s *Settings) PrepareSalvage() {
	if s.Salvage {
		s.TrivialCount, s.PartExtremes, s.ReadInOrder, s.LazyColumns, s.ConditionCache = false, false, false, false, false
		s.Projections = false
	}
}
