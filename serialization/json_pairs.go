package serialization

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// unwanted is the number of a path that the subcolumn does not need.
const unwanted = -1

// pairs collects the values of a JSON column's untyped paths, in any order, to arrange them by row.
type pairs struct {
	reader *valueReader
	path   *subcolumn.Path

	names   []string
	numbers map[string]int // places in names
	columns []pathColumn

	shared      vector.Variant
	sharedRows  []uint32
	sharedPaths []uint32
}

// A pathColumn is the values of one path in consecutive rows.
type pathColumn struct {
	path, firstRow uint32
	values         *vector.Variant
}

func (p *pairs) addColumn(path, firstRow int, values *vector.Variant) {
	if slices.ContainsFunc(values.Members, func(member vector.Vector) bool { return member.Len() > 0 }) {
		p.columns = append(p.columns, pathColumn{uint32(path), uint32(firstRow), values})
	}
}

// number returns what add and addColumn are to be told for a path, or unwanted.
func (p *pairs) number(name []byte) int {
	number, known := p.numbers[string(name)]
	if known {
		return number
	}
	if p.numbers == nil {
		p.numbers = map[string]int{}
	}
	path := string(name)
	if number = unwanted; p.path.Needs(path) {
		number, p.names = len(p.names), append(p.names, path)
	}
	p.numbers[path] = number
	return number
}

// add adds a value of a shared path, given in the single-value form of Dynamic.
func (p *pairs) add(row, path int, value []byte, from *stream) {
	if path != unwanted {
		p.reader.readWhole(value, &p.shared, from)
		p.sharedRows, p.sharedPaths = append(p.sharedRows, uint32(row)), append(p.sharedPaths, uint32(path))
	}
}

// each calls visit for every value that is not NULL. Its source counts the columns, then shared.
func (p *pairs) each(visit func(row, path uint32, source int, tag uint16, index uint32)) {
	for source, column := range p.columns {
		for row, tag := range column.values.Tags {
			if tag != vector.NullTag {
				visit(column.firstRow+uint32(row), column.path, source, tag, column.values.Index[row])
			}
		}
	}
	for i, tag := range p.shared.Tags {
		if tag != vector.NullTag {
			visit(p.sharedRows[i], p.sharedPaths[i], len(p.columns), tag, p.shared.Index[i])
		}
	}
}

// byRow returns the Map(String, Dynamic) in which each row's paths are sorted.
func (p *pairs) byRow(a *vector.Arena, rows int) vector.Vector {
	offsets := vector.Zeros[int](a, rows+1)
	p.each(func(row, _ uint32, _ int, _ uint16, _ uint32) { offsets[row+1]++ })
	for row := range rows {
		offsets[row+1] += offsets[row]
	}
	total := offsets[rows]
	names, ranks := sortNames(p.names)
	var sources []*vector.Variant
	for _, column := range p.columns {
		sources = append(sources, column.values)
	}
	values, moves := poolMembers(append(sources, &p.shared))
	values.Tags, values.Index = vector.Alloc[uint16](a, total), vector.Alloc[uint32](a, total)

	// A key is a path's rank above the place of its value, so that sorting keys sorts both.
	keys, next := vector.Alloc[uint64](a, total), append(vector.Alloc[int](a, rows)[:0], offsets[:rows]...)
	p.each(func(row, path uint32, source int, tag uint16, index uint32) {
		at, move := next[row], moves[source][tag]
		keys[at], values.Tags[at], values.Index[at] = uint64(ranks[path])<<32|uint64(at), move.tag, move.start+index
		next[row]++
	})
	for row := range rows {
		slices.Sort(keys[offsets[row]:offsets[row+1]])
	}
	codes, order := vector.Alloc[uint32](a, total), vector.Alloc[uint32](a, total)
	for i, key := range keys {
		codes[i], order[i] = uint32(key>>32), uint32(key)
	}
	fields := []vector.Vector{&vector.Dict{Values: names, Codes: codes}, values.Take(a, order)}
	return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: fields, Rows: total}}
}

// sortNames returns the names in order, and the place that each has there.
func sortNames(names []string) (sorted *vector.Strings, ranks []uint32) {
	order := vector.Sequence(nil, len(names))
	slices.SortFunc(order, func(i, j uint32) int { return strings.Compare(names[i], names[j]) })
	sorted, ranks = vector.OfStrings(), make([]uint32, len(names))
	for rank, i := range order {
		sorted.AddString(names[i])
		ranks[i] = uint32(rank)
	}
	return sorted, ranks
}

// A move says where the values of a member went.
type move struct {
	tag   uint16
	start uint32
}

// poolMembers returns a Variant without rows whose members hold those of all the sources.
func poolMembers(sources []*vector.Variant) (*vector.Variant, [][]move) {
	pool, moves := &vector.Variant{}, make([][]move, len(sources))
	for i, source := range sources {
		moves[i] = make([]move, len(source.Types))
		for tag, t := range source.Types {
			if source.Members[tag].Len() > 0 {
				moves[i][tag] = addMember(pool, t, source.Members[tag])
			}
		}
	}
	return pool, moves
}

func addMember(pool *vector.Variant, t *types.Type, values vector.Vector) move {
	tag := slices.IndexFunc(pool.Types, t.Equal)
	if tag < 0 {
		if tag = len(pool.Types); tag == vector.NullTag {
			check(errs.Limit("a JSON column holds more than %d types", vector.NullTag))
		}
		pool.Types, pool.Members = append(pool.Types, t), append(pool.Members, vector.New(t))
	}
	start := pool.Members[tag].Len()
	pool.Members[tag].(vector.Builder).Append(values)
	return move{uint16(tag), uint32(start)}
}
