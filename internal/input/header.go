package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
)

// readHeader orders the targets as the header says, and reads the first record after it.
func (r *reader) readHeader() error {
	if r.syntax.isJSON() {
		meta, err := r.openJSON()
		if err != nil {
			return err
		}
		if meta != nil && r.syntax == jsonArrays {
			if err := r.orderByNames(namesOf(meta)); err != nil {
				return r.placed(err)
			}
		}
	}
	if err := r.nextRow(); err != nil || r.header == noHeader || r.header == metaHeader {
		return err
	}
	names := r.texts()
	if r.header == optionalHeader && !r.areColumnNames(names) {
		return nil
	}
	if err := r.orderByNames(names); err != nil {
		return r.placed(err)
	}
	if err := r.nextRow(); err != nil || r.header == namesHeader {
		return err
	}
	declared, err := parseTypes(r.texts())
	if err != nil && r.header == optionalHeader {
		return nil
	}
	if err == nil {
		err = r.checkTypes(names, declared)
	}
	if err != nil {
		return r.placed(err)
	}
	return r.nextRow()
}

func namesOf(meta []metaColumn) (names []string) {
	for _, column := range meta {
		names = append(names, column.Name)
	}
	return names
}

// texts returns the fields of the record as strings.
func (s *scanner) texts() []string {
	texts := make([]string, len(s.fields))
	for i, f := range s.fields {
		spelled := s.unescaped(f)
		if s.syntax.isJSON() && spelled[0] == '"' {
			spelled, _ = unquoted(spelled) // a broken name matches no column
		}
		texts[i] = string(spelled)
	}
	return texts
}

func parseTypes(names []string) (list []*types.Type, err error) {
	list = make([]*types.Type, len(names))
	for i, name := range names {
		if list[i], err = types.Parse(name); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// areColumnNames tells a header from a row: all of its fields name columns, or all columns are named in it.
func (r *reader) areColumnNames(fields []string) bool {
	isUnknown := func(name string) bool { return r.named(func(known string) bool { return known == name }) == nil }
	isLeftOut := func(column Column) bool { return !slices.Contains(fields, column.Name) }
	return !slices.ContainsFunc(fields, isUnknown) || !slices.ContainsFunc(r.columns, isLeftOut)
}

// named returns the targets of the first column, or the first element of a tuple, whose name matches.
func (r *reader) named(matches func(string) bool) []*target {
	if at := slices.IndexFunc(r.columns, func(c Column) bool { return matches(c.Name) }); at >= 0 {
		return r.targetsOf(at)
	}
	if at := slices.IndexFunc(r.targets, func(t *target) bool { return matches(t.Name) }); at >= 0 {
		return r.targets[at : at+1]
	}
	return nil
}

// find returns the targets of a name in the data, if need be in another case. An unknown name has one that is nil.
func (r *reader) find(name string) ([]*target, error) {
	found := r.named(func(known string) bool { return known == name })
	if found == nil {
		found = r.named(func(known string) bool { return strings.EqualFold(known, name) })
	}
	switch {
	case len(found) > 0:
		return found, nil
	case r.settings.SkipUnknownFields:
		return []*target{nil}, nil
	}
	return nil, errs.Unknown("column", name, r.columnNames())
}

func (r *reader) columnNames() (names []string) {
	for _, column := range r.columns {
		names = append(names, column.Name)
	}
	return names
}

func (r *reader) orderByNames(names []string) error {
	r.order = nil
	for _, name := range names {
		found, err := r.find(name)
		if err != nil {
			return err
		}
		if found[0] != nil && slices.Contains(r.order, found[0]) {
			return fmt.Errorf("the header names %s twice", name)
		}
		r.order = append(r.order, found...)
	}
	if !slices.ContainsFunc(r.order, func(t *target) bool { return t != nil }) {
		return fmt.Errorf("the header names none of the columns %s%s", strings.Join(r.columnNames(), ", "), r.delimiterHint(r.record))
	}
	return nil
}

func (r *reader) checkTypes(names []string, declared []*types.Type) error {
	if len(declared) != len(names) {
		return fmt.Errorf("the header has %d types for %d names", len(declared), len(names))
	}
	for _, column := range r.columns {
		if at := slices.Index(names, column.Name); at >= 0 && !declared[at].Equal(column.Type) {
			return fmt.Errorf("column %s is a %s, and the header says %s", column.Name, column.Type, declared[at])
		}
	}
	return nil
}
