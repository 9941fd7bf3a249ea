//go:build !amd64 || purego

package grouping

func (s *scatterer) scatterFast(_ *[partitions][]byte, row int) (next, written int) { return row, 0 }
