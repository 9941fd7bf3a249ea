package part

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Info is what a part's name says about it:
//
//	<partition>_<min block>_<max block>_<level>[_<mutation>]
//	<first YYYYMMDD>_<last YYYYMMDD>_<min block>_<max block>_<level>[_<mutation>]
//
// The second form belongs to tables in the old engine syntax, which are partitioned by month.
type Info struct {
	Name               string
	Partition          string // the partition's id
	MinBlock, MaxBlock int64  // the inserts that the part holds
	Level              int64  // how many merges led to it
	Mutation           int64  // the last mutation applied, or 0
	Dated              bool   // the name has the second form
	MinDay, MaxDay     uint16 // if Dated, the range of the date column, in days since 1970
}

// ParseName reads a part's name, in the second form if dated is set.
// It returns false for anything else, such as the directories of unfinished writes.
func ParseName(name string, dated bool) (Info, bool) {
	info := Info{Name: name, Dated: dated}
	fields := strings.Split(name, "_")
	info.Partition, fields = fields[0], fields[1:]
	if !isPartitionID(info.Partition) || len(fields) == 0 {
		return Info{}, false
	}
	if dated {
		first, firstOK := parseDay(info.Partition)
		last, lastOK := parseDay(fields[0])
		if !firstOK || !lastOK || info.Partition[:6] != fields[0][:6] {
			return Info{}, false
		}
		info.MinDay, info.MaxDay, info.Partition, fields = first, last, info.Partition[:6], fields[1:]
	}
	if len(fields) != 3 && len(fields) != 4 {
		return Info{}, false
	}
	var numbers [4]int64
	for i, field := range fields {
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil || field[0] == '+' {
			return Info{}, false
		}
		numbers[i] = n
	}
	info.MinBlock, info.MaxBlock, info.Level, info.Mutation = numbers[0], numbers[1], numbers[2], numbers[3]
	if info.MinBlock > info.MaxBlock || info.Level < 0 {
		return Info{}, false
	}
	return info, true
}

const patchPrefix = "patch-"

// isPartitionID accepts all, and numbers and hashes joined by dashes. An IPv4 in Nullable or
// LowCardinality is spelled out, in quotes.
func isPartitionID(id string) bool {
	id = dataPartition(id)
	return id == "all" || id != "" && id[0] != '.' && strings.Trim(id, "0123456789abcdef-'.") == ""
}

// dataPartition takes the front off the id of a patch, patch-<hash>-<partition>.
func dataPartition(id string) string {
	if rest, ok := strings.CutPrefix(id, patchPrefix); ok {
		_, id, _ = strings.Cut(rest, "-")
	}
	return id
}

func parseDay(text string) (uint16, bool) {
	if text == "00000000" { // how old releases spell day 0
		return 0, true
	}
	day, err := time.Parse("20060102", text)
	days := day.Unix() / (24 * 60 * 60)
	return uint16(days), err == nil && days == int64(uint16(days))
}

// IsPatch reports whether the part holds a lightweight UPDATE rather than rows of the table.
func (i Info) IsPatch() bool { return strings.HasPrefix(i.Partition, patchPrefix) }

// DataPartition returns the partition that the part belongs to or, for a patch, applies to.
func (i Info) DataPartition() string { return dataPartition(i.Partition) }

// DataVersion orders the part among mutations: those with a higher number are yet to be applied.
func (i Info) DataVersion() int64 { return cmp.Or(i.Mutation, i.MinBlock) }

// Covers reports whether i replaces other. A part covers itself.
func (i Info) Covers(other Info) bool {
	sameBlocks := i.MinBlock == other.MinBlock && i.MaxBlock == other.MaxBlock
	return i.Partition == other.Partition && i.MinBlock <= other.MinBlock && i.MaxBlock >= other.MaxBlock &&
		i.Mutation >= other.Mutation && (i.Level > other.Level || i.Level == other.Level && sameBlocks)
}

// Overlaps reports whether two parts have a block in common.
func (i Info) Overlaps(other Info) bool {
	return i.Partition == other.Partition && i.MinBlock <= other.MaxBlock && other.MinBlock <= i.MaxBlock
}

// Compare is the order of a table's parts: by partition id, then by block, and each before those
// that it covers.
func (i Info) Compare(other Info) int {
	return cmp.Or(strings.Compare(i.Partition, other.Partition), cmp.Compare(i.MinBlock, other.MinBlock),
		cmp.Compare(other.MaxBlock, i.MaxBlock), cmp.Compare(other.Level, i.Level), cmp.Compare(other.Mutation, i.Mutation))
}

// Active returns, in order, the parts that no other covers. In a sound table none of them overlap.
func Active(parts []Info) (active []Info) {
	var candidates []Info // the active parts that reach as far as the next one
	for _, next := range slices.SortedFunc(slices.Values(parts), Info.Compare) {
		candidates = slices.DeleteFunc(candidates, func(p Info) bool { return !p.Overlaps(next) })
		if !slices.ContainsFunc(candidates, func(p Info) bool { return p.Covers(next) }) {
			active, candidates = append(active, next), append(candidates, next)
		}
	}
	return active
}
