package values

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A Record matches Go structs, maps and slices with the columns of a table, or the fields of a tuple.
type Record struct {
	Names  []string // all empty for a tuple without names, which a struct then fills in order
	Listed int      // how many of the first a slice fills

	fields map[reflect.Type][][]int // for each name, the index of its field, or nil
}

// Split returns a value for each name, which is the zero Value where v has none.
func (r *Record) Split(v reflect.Value) ([]reflect.Value, error) {
	for range maxIndirections {
		if v.Kind() != reflect.Pointer && v.Kind() != reflect.Interface {
			break
		}
		v = v.Elem()
	}
	items := make([]reflect.Value, len(r.Names))
	switch {
	case !v.IsValid():
		return nil, errors.New("it is nil")
	case v.Kind() == reflect.Struct:
		return items, r.splitStruct(items, v)
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		for key, value := range v.Seq2() {
			at := slices.Index(r.Names, key.String())
			if at < 0 {
				return nil, errs.Unknown("column", key.String(), r.Names)
			}
			items[at] = value
		}
	case !isList(v):
		return nil, fmt.Errorf("a %s is no struct, slice or map from names", v.Type())
	case v.Len() != r.Listed:
		return nil, fmt.Errorf("it has %d values, and %d are needed", v.Len(), r.Listed)
	default:
		copy(items, elements(v))
	}
	return items, nil
}

func (r *Record) splitStruct(items []reflect.Value, v reflect.Value) (err error) {
	indexes := r.fields[v.Type()]
	if indexes == nil {
		indexes = make([][]int, len(r.Names))
		if err = r.match(indexes, v.Type(), nil); err != nil {
			return err
		}
		if r.fields == nil {
			r.fields = map[reflect.Type][][]int{}
		}
		r.fields[v.Type()] = indexes
	}
	for i, index := range indexes {
		if index != nil {
			items[i], _ = v.FieldByIndexErr(index) // behind a nil pointer there is no value
		}
	}
	return nil
}

// match finds the name of each field of a struct that lies at a path in the outermost.
func (r *Record) match(indexes [][]int, t reflect.Type, path []int) error {
	if len(path) > maxIndirections {
		return errs.Limit("%s embeds itself", t)
	}
	for field := range t.Fields() {
		index, inner := slices.Concat(path, field.Index), field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		tag, _, _ := strings.Cut(cmp.Or(field.Tag.Get("ch"), field.Tag.Get("db")), ",")
		at := r.find(indexes, tag, field.Name)
		switch {
		case tag == "-":
		case field.Anonymous && inner.Kind() == reflect.Struct && tag == "" && (at < 0 || r.Names[at] == ""):
			if err := r.match(indexes, inner, index); err != nil {
				return err
			}
		case !field.IsExported():
		case at < 0:
			name := cmp.Or(tag, field.Name)
			return fmt.Errorf("field %s of %s matches no column that takes values (tag it `ch:\"-\"` to leave it out)%s",
				field.Name, t, errs.Hint(name, r.Names))
		case indexes[at] == nil || len(index) < len(indexes[at]): // an outer field hides an embedded one
			indexes[at] = index
		case len(index) == len(indexes[at]):
			return fmt.Errorf("two fields of %s match the column %s", t, r.Names[at])
		}
	}
	return nil
}

// find takes a tag as it is, and a field's name whatever its case and the column's underscores and dots.
func (r *Record) find(indexes [][]int, tag, field string) int {
	if len(r.Names) > 0 && r.Names[0] == "" {
		return slices.IndexFunc(indexes, func(index []int) bool { return index == nil })
	}
	if at := slices.Index(r.Names, cmp.Or(tag, field)); at >= 0 || tag != "" {
		return at
	}
	letters := func(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), ".", "") }
	return slices.IndexFunc(r.Names, func(name string) bool { return strings.EqualFold(letters(name), letters(field)) })
}
