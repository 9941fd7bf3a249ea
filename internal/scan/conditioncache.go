package scan

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// minCachedGranules is the number of granules that a scan must select for the condition cache to be
// worth its key. Look-ups stay below it, and so do not crowd the cache with one entry each.
const minCachedGranules = 4

// unmatchedGranules is an entry of the query condition cache: the granules of one part in which no row
// passed one chain of steps. It lives among the part's cached values, which bounds the cache and
// ends the entry with the part. It only ever grows, and its weight allows for that.
type unmatchedGranules struct {
	mu  sync.Mutex
	set roaring.Bitmap
}

func (b *unmatchedGranules) add(ranges []part.MarkRange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range ranges {
		b.set.AddRange(uint64(r.Begin), uint64(r.End))
	}
}

// subtractFrom returns the other granules of some ranges.
func (b *unmatchedGranules) subtractFrom(ranges []part.MarkRange) (left []part.MarkRange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.set.IsEmpty() {
		return ranges
	}
	for _, r := range ranges {
		for granule := r.Begin; granule < r.End; granule++ {
			if !b.set.ContainsInt(granule) {
				left = extend(left, granule, granule+1)
			}
		}
	}
	return left
}

// extend appends a range, or joins it to the last.
func extend(ranges []part.MarkRange, from, to int) []part.MarkRange {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End == from {
		ranges[last].End = to
		return ranges
	}
	return append(ranges, part.MarkRange{Begin: from, End: to})
}

// applyConditionCache drops the granules in which earlier queries found that no row passes the steps, and
// prepares to remember more.
func (j *Job) applyConditionCache() error {
	before := countGranules(j.parts)
	if !j.Env.Settings.ConditionCache || len(j.steps) == 0 || before < minCachedGranules {
		return nil
	}
	name, ok := j.conditionKey()
	if !ok {
		return nil
	}
	figures := stats.IndexStats{Table: j.Scan.Table.String(), Index: "condition cache", PartsBefore: len(j.parts), GranulesBefore: before}
	j.unmatched = make(map[int]*unmatchedGranules, len(j.parts))
	for i := range j.parts {
		p := &j.parts[i]
		if !j.storesSteps(p) {
			continue
		}
		known, err := part.Cached(j.Team.Context(), p.Part, part.Key{Kind: "unmatched granules", Name: name}, func() (*unmatchedGranules, int64, error) {
			granules, err := p.Granules(j.Team.Context())
			if err != nil {
				return nil, 0, err
			}
			const overhead, mostPerGranule = 256, 2
			return new(unmatchedGranules), overhead + mostPerGranule*int64(granules.Len()), nil
		})
		if err != nil {
			return err
		}
		p.Ranges, j.unmatched[p.Index] = known.subtractFrom(p.Ranges), known
	}
	j.parts = slices.DeleteFunc(j.parts, func(p index.SelectedPart) bool { return len(p.Ranges) == 0 })
	if figures.PartsAfter, figures.GranulesAfter = len(j.parts), countGranules(j.parts); figures.GranulesAfter < before {
		j.Totals.Indexes = append(j.Totals.Indexes, figures)
	}
	return nil
}

// storesSteps reports whether the steps see nothing but a part's own files, which never change.
func (j *Job) storesSteps(p *index.SelectedPart) bool {
	for _, step := range j.steps {
		for _, in := range step.inputs {
			if in.Virtual {
				return false
			}
			if stored, _ := p.Stored(j.Team.Context(), in.Name); stored == nil || stored.Name != in.Name || !isCurrent(stored, j.Scan.Table.Column(in.Name)) {
				return false
			}
		}
	}
	return len(p.Patches) == 0
}

// conditionKey returns a digest of all that decides which rows pass the steps, or false if they
// may pass others next time.
func (j *Job) conditionKey() (string, bool) {
	digest, options := sha256.New(), *j.Env.Settings
	zone := options.SessionZone.Location.String()
	options.SessionZone, options.WriterZone, options.MaxThreads = nil, nil, 0
	digest.Write(fmt.Append(nil, zone, options))
	for _, step := range j.Scan.Steps {
		if !expr.IsRepeatable(step.Condition) {
			return "", false
		}
		j.describe(digest, step.Condition, nil)
	}
	return string(digest.Sum(nil)), true
}

// describe writes an expression unambiguously. Params are those of the lambdas around it.
func (j *Job) describe(digest hash.Hash, e expr.Expr, params []*expr.Column) {
	text := fmt.Appendf(nil, "%q", e.Type().String())
	switch e := e.(type) {
	case *expr.Column:
		origin, _ := j.Scan.Table.OriginOf(e)
		digest.Write(fmt.Appendf(text, "column %d %q %q", slices.Index(params, e), origin.Name, origin.Subcolumn))
	case *expr.Const:
		digest.Write(vector.AppendKey(append(text, "constant"...), e.Value, 0))
	case *expr.Lambda:
		digest.Write(fmt.Appendf(text, "lambda %d ", len(e.Params)))
		j.describe(digest, e.Body, slices.Concat(params, e.Params))
	case *expr.Call:
		digest.Write(fmt.Appendf(text, "call %q %d ", e.Func.Name, len(e.Args)))
		for _, arg := range e.Args {
			j.describe(digest, arg, params)
		}
	}
}
