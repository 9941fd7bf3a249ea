package sample

import (
	"context"
	"math"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Column describes the one column of a request's scan: from what its parts record, and otherwise from the sample.
func Column(request scan.Request) (*plan.ColumnStatistics, error) {
	return cached(request, "column", func() (*plan.ColumnStatistics, int64, error) {
		table := request.Scan.Table
		name := request.Scan.Output[0].Name
		table.Snapshot.Preload(request.Team.Context(), func(p *catalog.TablePart) {
			_, _ = p.Statistics(request.Team.Context(), name)
			if slices.Contains(table.PartitionKey.Columns, name) {
				_, _ = index.Extremes(request.Team.Context(), p.Part, table.Column(name))
			}
		})
		if recorded, err := fromStatistics(request.Team.Context(), table.Snapshot.Parts, name); recorded != nil || err != nil {
			return recorded, 0, err
		}
		sampled, err := read(request)
		if err != nil {
			return nil, 0, err
		}
		described := sampled.column
		if slices.Contains(table.PartitionKey.Columns, name) {
			for _, p := range table.Snapshot.Parts {
				if extremes, _ := index.Extremes(request.Team.Context(), p.Part, table.Column(name)); extremes != nil {
					described.Range = described.Range.Hull(plan.RangeOf(extremes))
				}
			}
		}
		return &described, 0, nil
	})
}

// leastCovered is the share of rows whose parts must have statistics. Those of recent inserts have none.
const leastCovered = 0.8

// fromStatistics merges the parts' statistics of a column. It returns nil if too few have them.
func fromStatistics(ctx context.Context, parts []*catalog.TablePart, column string) (*plan.ColumnStatistics, error) {
	var described plan.ColumnStatistics
	var registers []uint8
	hashes, covered, total := map[uint64]bool{}, 0, 0
	for _, p := range parts {
		s, err := p.Statistics(ctx, column)
		if total += p.Rows; err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		covered, described.Range = covered+p.Rows, described.Range.Hull(plan.Range{Low: s.Low, High: s.High, Known: s.Ranged})
		for _, hash := range s.Hashes {
			hashes[hash] = true
		}
		registers = append(registers, s.Registers[min(len(registers), len(s.Registers)):]...)
		for i, rank := range s.Registers {
			registers[i] = max(registers[i], rank)
		}
	}
	if total == 0 || float64(covered) < leastCovered*float64(total) {
		return nil, nil
	}
	described.Distinct = min(max(float64(len(hashes)), hyperLogLog(registers)), float64(total))
	return &described, nil
}

// hyperLogLog returns the estimate of Flajolet and others, with linear counting for few values.
func hyperLogLog(registers []uint8) float64 {
	m, sum, empty := float64(len(registers)), 0.0, 0.0
	for _, rank := range registers {
		if sum += math.Ldexp(1, -int(rank)); rank == 0 {
			empty++
		}
	}
	if m == 0 {
		return 0
	}
	if estimate := 0.7213 / (1 + 1.079/m) * m * m / sum; estimate > 2.5*m || empty == 0 {
		return estimate
	}
	return m * math.Log(m/empty)
}
