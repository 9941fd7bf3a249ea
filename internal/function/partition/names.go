package partition

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/storage/part"
)

func nameDefs() []function.Def {
	info := types.NamedTuple(
		[]string{"partition_id", "prefix", "suffix", "min_block", "max_block", "level", "mutation"},
		[]*types.Type{types.String, types.String, types.String, types.Int64, types.Int64, types.Int64, types.Int64})
	return []function.Def{
		textual.AnyCase(textual.Fallible("mergeTreePartInfo", "What a part's name says about it.", 1, info, describeNames)),
		textual.AnyCase(textual.Fallible("isMergeTreePartCoveredBy", "Whether the second of two named parts replaces the first.", 2, types.UInt8, compareNames)),
	}
}

// A name is that of a part. A detached one may have a reason before it, and the number of an attempt after it.
type name struct {
	part.Info
	prefix, suffix string
}

func parseName(s []byte) (n name, err error) {
	plain, ok := string(s), false
	if at := strings.LastIndex(plain, "_try"); at >= 0 {
		plain, n.suffix = plain[:at], plain[at+1:]
	}
	if n.Info, ok = part.ParseName(plain, false); !ok {
		n.prefix, plain, _ = strings.Cut(plain, "_")
		if n.Info, ok = part.ParseName(plain, false); !ok {
			return n, fmt.Errorf("%.80q is not the name of a part", s)
		}
	}
	return n, nil
}

func describeNames(in *function.Input) (vector.Vector, error) {
	column, partitions, prefixes, suffixes := in.Strings(0), vector.OfStrings(), vector.OfStrings(), vector.OfStrings()
	firsts, lasts, levels, mutations := function.Results[int64](in), function.Results[int64](in), function.Results[int64](in), function.Results[int64](in)
	for row := range in.Rows {
		n, err := parseName(column.At(row))
		if err != nil {
			return nil, err
		}
		partitions.AddString(n.Partition)
		prefixes.AddString(n.prefix)
		suffixes.AddString(n.suffix)
		firsts[row], lasts[row], levels[row], mutations[row] = n.MinBlock, n.MaxBlock, n.Level, n.Mutation
	}
	fields := []vector.Vector{partitions, prefixes, suffixes, vector.Of(firsts...), vector.Of(lasts...), vector.Of(levels...), vector.Of(mutations...)}
	return &vector.Tuple{Fields: fields, Rows: in.Rows}, nil
}

func compareNames(in *function.Input) (vector.Vector, error) {
	inners, outers, covered := textual.Arg(in, 0), textual.Arg(in, 1), function.Results[uint8](in)
	for row := range covered {
		inner, innerErr := parseName(inners.At(row))
		outer, outerErr := parseName(outers.At(row))
		if err := cmp.Or(innerErr, outerErr); err != nil {
			return nil, err
		}
		covered[row] = textual.Flag(outer.Covers(inner.Info))
	}
	return vector.Of(covered...), nil
}
