// Package sample describes the columns of a table from its parts' statistics, or from a few of its granules.
package sample

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

const (
	// granules is how many are read, evenly spaced from the table's first to its last.
	granules = 16
	// rows is about how many of their rows are kept. More would show rarer values, and cost every plan more.
	rows = 1 << 14
)

// sampled is what the sample says of one column.
type sampled struct {
	plan.Sample
	column plan.ColumnStatistics
}

// Rows returns the sampled values of the one column of a request's scan.
func Rows(request scan.Request) (*plan.Sample, error) {
	s, err := read(request)
	if err != nil {
		return nil, err
	}
	return &s.Sample, nil
}

func read(request scan.Request) (*sampled, error) {
	return cached(request, "sample", func() (*sampled, int64, error) {
		s, err := describe(request)
		if err != nil {
			return nil, 0, err
		}
		return s, int64(s.Values.Bytes()), nil
	})
}

// cached keeps something about a column among the parts' metadata, for as long as the table has the same parts.
func cached[T any](request scan.Request, kind string, load func() (T, int64, error)) (T, error) {
	column, parts := request.Scan.Output[0], request.Scan.Table.Snapshot.Parts
	if len(parts) == 0 {
		value, _, err := load()
		return value, err
	}
	var names maphash.Hash
	names.SetSeed(seed)
	for _, p := range parts {
		_, _ = names.WriteString(p.Name) // it never fails
	}
	return part.Cached(request.Team.Context(), parts[0].Part, part.Key{Kind: kind, Name: fmt.Sprintf("%s %s %x", column.Name, column.Type(), names.Sum64())}, load)
}

var seed = maphash.MakeSeed()

// choose returns the granules to read, and how many rows they and the whole table have.
func choose(ctx context.Context, parts []*catalog.TablePart) (chosen []index.SelectedPart, read, total int, err error) {
	for _, p := range parts {
		total += p.Rows
	}
	before, next := 0, 0
	for i, p := range parts {
		selected := index.SelectedPart{TablePart: p, Index: i}
		for ; next < granules && (total-1)*next/(granules-1) < before+p.Rows; next++ {
			all, err := p.Granules(ctx)
			if err != nil {
				return nil, 0, 0, err
			}
			granule := all.Of((total-1)*next/(granules-1) - before)
			if n := len(selected.Ranges); n == 0 || selected.Ranges[n-1].Begin != granule {
				selected.Ranges = append(selected.Ranges, part.MarkRange{Begin: granule, End: granule + 1})
				read += all.Rows(granule, granule+1)
			}
		}
		if before += p.Rows; selected.Ranges != nil {
			chosen = append(chosen, selected)
		}
	}
	return chosen, read, total, nil
}

func describe(request scan.Request) (*sampled, error) {
	chosen, seen, total, err := choose(request.Team.Context(), request.Scan.Table.Snapshot.Parts)
	if err != nil {
		return nil, err
	}
	job, err := scan.NewJob(request, chosen)
	if err != nil {
		return nil, err
	}
	defer job.Close()
	t := request.Scan.Output[0].Type()
	s := newSampler(t, float64(rows)/float64(seen), &memory.Account{Budget: request.Team.Budget})
	defer s.account.Close()
	reader := job.NewReader(request.Team.Leader(), s.add)
	defer reader.Close()
	ahead := job.LookAhead(len(chosen), func(i int) scan.Task { return scan.Task{{Part: &chosen[i], Ranges: chosen[i].Ranges}} })
	defer ahead.Close()
	for i := range chosen {
		for _, granule := range chosen[i].Ranges {
			s.granule++
			if err := reader.Read(&chosen[i], granule, granule.End); err != nil {
				return nil, err
			}
		}
		ahead.Done(i)
	}
	column := plan.ColumnStatistics{Distinct: max(s.distinct(float64(seen)/float64(total)), float64(s.dictionary)), Range: s.extremes}
	return &sampled{plan.Sample{Values: s.kept, Spread: seen == total}, column}, nil
}
