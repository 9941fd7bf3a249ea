package shard

import (
	"slices"

	"github.com/mergetree/mergetree/internal/storage/part"
)

// A Table is what tells one host's copy of a MergeTree table from another's.
type Table struct {
	Replicated bool
	Keeper     string          // its path there; empty if that is unknown
	Parts      map[string]Part // the active ones, with the patches, by name
}

// A Part is an active part.
type Part struct {
	part.Info
	Digest string // of all its files; empty if that is unknown
}

// compare counts the parts that both tables have under one name, by whether they are the same.
func (t *Table) compare(other *Table) (same, different int) {
	for name, own := range t.Parts {
		switch theirs := other.Parts[name]; {
		case own.Digest == "" || theirs.Digest == "":
		case own.Digest == theirs.Digest:
			same++
		default:
			different++
		}
	}
	return same, different
}

func (t *Table) sharesPart(other *Table) bool {
	same, _ := t.compare(other)
	return same > 0
}

// contradicts reports a name that stands for other rows in each table, as it never does in replicas.
func (t *Table) contradicts(other *Table) bool {
	_, different := t.compare(other)
	return different > 0
}

func (t *Table) equals(other *Table) bool {
	if t == nil || other == nil {
		return false
	}
	same, _ := t.compare(other)
	return same == len(t.Parts) && same == len(other.Parts)
}

// standsFor reports whether t has all the rows of a replica. Only replicated tables number their
// blocks alike, so that one may be ahead in its inserts or merges.
func (t *Table) standsFor(replica *Table) bool {
	switch {
	case t == nil || replica == nil: // ClickHouse too would read either
		return t == replica
	case !t.Replicated || !replica.Replicated:
		return t.equals(replica)
	case t.contradicts(replica):
		return false
	}
	own := map[string][]part.Info{}
	for _, p := range t.Parts {
		own[p.Partition] = append(own[p.Partition], p.Info)
	}
	for _, p := range replica.Parts {
		has := func(block int64) bool {
			return slices.ContainsFunc(own[p.Partition], func(i part.Info) bool { return i.MinBlock <= block && block <= i.MaxBlock })
		}
		if !p.IsPatch() && (!has(p.MinBlock) || !has(p.MaxBlock)) {
			return false
		}
	}
	return true
}
