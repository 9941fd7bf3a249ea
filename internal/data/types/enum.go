package types

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
)

// An Enum is the members of an Enum8 or Enum16.
type Enum struct {
	Members []Member // sorted by value
	values  map[string]int16
}

// A Member is one name of an enum.
type Member struct {
	Name  string
	Value int16
}

// NewEnum returns the Enum8 or Enum16 of the given members.
func NewEnum(kind Kind, members []Member) (*Type, error) {
	if len(members) == 0 {
		return nil, fmt.Errorf("an enum needs a member")
	}
	enum := &Enum{Members: slices.Clone(members), values: make(map[string]int16, len(members))}
	sort.Slice(enum.Members, func(i, j int) bool { return enum.Members[i].Value < enum.Members[j].Value })
	for i, member := range enum.Members {
		if _, twice := enum.values[member.Name]; twice || i > 0 && enum.Members[i-1].Value == member.Value {
			return nil, fmt.Errorf("enum member %q = %d repeats a name or value", member.Name, member.Value)
		}
		if kind == KindEnum8 && !fitsEnum8(member) {
			return nil, fmt.Errorf("enum member %q = %d does not fit Enum8", member.Name, member.Value)
		}
		enum.values[member.Name] = member.Value
	}
	return named(Type{Kind: kind, Enum: enum}), nil
}

func fitsEnum8(member Member) bool {
	return math.MinInt8 <= member.Value && member.Value <= math.MaxInt8
}

// Name returns the name of the member with a value.
func (e *Enum) Name(value int16) (string, bool) {
	i, found := slices.BinarySearchFunc(e.Members, value, func(m Member, value int16) int { return cmp.Compare(m.Value, value) })
	if !found {
		return "", false
	}
	return e.Members[i].Name, true
}

// Value returns the value of the member with a name.
func (e *Enum) Value(name string) (int16, bool) {
	value, found := e.values[name]
	return value, found
}
