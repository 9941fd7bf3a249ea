package column

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pathsOf names subcolumns of v: all that its type has, and some for what its values hold.
func pathsOf(t *types.Type, v vector.Vector, level int) (paths []string) {
	add := func(name string, t *types.Type, v vector.Vector) {
		paths = append(paths, name)
		for _, below := range pathsOf(t, v, level) {
			paths = append(paths, name+"."+below)
		}
	}
	switch v := vector.Unwrap(nil, v); t.Kind {
	case types.KindString:
		return []string{"size"}
	case types.KindQBit:
		return []string{"1", "3", strconv.Itoa(8 * t.Elem().Width())}
	case types.KindNullable:
		return append(pathsOf(t.Elem(), v.(*vector.Nullable).Values, level), "null")
	case types.KindArray, types.KindMap:
		return append(pathsOf(t.Elem(), v.(*vector.Array).Elems, level+1), "size"+strconv.Itoa(level))
	case types.KindTuple:
		for i, field := range t.Elems {
			add(subcolumn.FieldName(t, i), field, v.(*vector.Tuple).Fields[i])
		}
	case types.KindVariant, types.KindDynamic:
		for i, member := range v.(*vector.Variant).Types {
			if add(member.String(), member, v.(*vector.Variant).Members[i]); member.CanBeNullable() {
				paths = append(paths, member.String()+".null")
			}
		}
	case types.KindJSON:
		for i, field := range t.Elems {
			add(t.Names[i], field, v.(*vector.Tuple).Fields[i])
		}
		names := v.(*vector.Tuple).Fields[len(t.Elems)].(*vector.Array).Elems.(*vector.Tuple).Fields[0]
		paths = append(paths, "absent")
		for i := 0; i < names.Len(); i += names.Len()/7 + 1 {
			name := vector.StringAt(names, i)
			first, _, _ := bytes.Cut(name, []byte("."))
			paths = append(paths, string(name), string(name)+".:`Int64`", string(name)+".:`Array(JSON)`.x",
				"^"+lex.BackQuote(string(first)), "@"+lex.BackQuote(string(first)))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func sameRows(got, want vector.Vector, firstRow int) error {
	for row := range got.Len() {
		if got, want := vector.AppendKey(nil, got, row), vector.AppendKey(nil, want, firstRow+row); !bytes.Equal(got, want) {
			return fmt.Errorf("row %d is %q, want %q", firstRow+row, got, want)
		}
	}
	return nil
}

// checkRanges reads a subcolumn at once, then by granule, backwards and skipping, and compares with want.
// Then it does the same as one who keeps the values.
func checkRanges(p *part.Part, name, path string, options Options, want vector.Vector) error {
	r, err := Open(context.Background(), p, name, path, options)
	if err != nil {
		return err
	}
	defer r.Close()
	granules := must(p.Granules(context.Background()))
	n := granules.Len()
	ranges := [][3]int{{0, n, 0}}
	for g := range n {
		ranges = append(ranges, [3]int{g, g + 1, n})
	}
	for g := n - 2; g >= 0; g -= 3 {
		ranges = append(ranges, [3]int{g, g + 2, 0})
	}
	a := vector.NewArena(nil)
	defer a.Close()
	toKeep := func(a *vector.Arena, from, to, _ int) (vector.Vector, error) { return r.ReadToKeep(a, from, to) }
	for i, at := range slices.Concat(ranges, ranges) {
		a.Rewind(vector.Mark{})
		read := r.Read
		if i >= len(ranges) {
			read = toKeep
		}
		got, err := read(a, at[0], at[1], at[2])
		if err == nil && got.Len() != granules.Rows(at[0], at[1]) {
			err = fmt.Errorf("got %d rows", got.Len())
		}
		if err == nil {
			err = sameRows(got, want, granules.Starts[at[0]])
		}
		if err != nil {
			return fmt.Errorf("subcolumn %q, granules %d to %d: %w", path, at[0], at[1], err)
		}
	}
	return nil
}

// checkColumn requires every way of reading a column and its subcolumns to agree with reading it whole.
func checkColumn(p *part.Part, name string, options Options) error {
	r, err := Open(context.Background(), p, name, "", options)
	if err != nil {
		return err
	}
	defer r.Close()
	whole, err := r.Read(nil, 0, must(p.Granules(context.Background())).Len(), 0)
	if err != nil {
		return err
	}
	if err := checkRanges(p, name, "", options, whole); err != nil {
		return err
	}
	for _, path := range pathsOf(r.Type(), whole, 0) {
		resolved, ok := subcolumn.Resolve(r.Type(), path)
		if !ok {
			return fmt.Errorf("%s has no subcolumn %q", r.Type(), path)
		}
		if err := checkRanges(p, name, path, options, resolved.Extract(nil, whole)); err != nil {
			return err
		}
	}
	return nil
}
