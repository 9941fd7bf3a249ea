package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
)

// maxInferredColumns stops JSON whose keys are data.
const maxInferredColumns = 10_000

// An inferrer finds columns from the first rows of some data.
type inferrer struct {
	*scanner
	parser  parser
	columns []inferredColumn
	byName  map[string]int
	rows    int64
	bytes   int64
}

type inferredColumn struct {
	name  string
	typ   *types.Type // Nothing until a value shows it
	first *types.Type // of its first value
	doubt error       // why its dates cannot be trusted
}

// Infer returns the columns that ClickHouse finds in some data.
func Infer(source io.Reader, format Format, s *settings.Settings) ([]Column, error) {
	scanner, err := newScanner(source, format, s)
	if err != nil {
		return nil, err
	}
	in := &inferrer{scanner: scanner, parser: newParser(scanner), byName: map[string]int{}}
	columns, err := in.infer()
	if errors.Is(err, io.EOF) || err == nil && len(columns) == 0 {
		return nil, errors.New("there are no rows to infer the columns from, so give a structure")
	}
	return columns, err
}

func (in *inferrer) infer() ([]Column, error) {
	if in.syntax.isJSON() {
		if meta, err := in.openJSON(); meta != nil || err != nil {
			return declaredByMeta(meta, err)
		}
	}
	if err := in.nextRow(); err != nil {
		return nil, err
	}
	if in.header == noHeader || in.header == metaHeader || in.header == optionalHeader && !in.couldBeNames() {
		return in.sample(nil)
	}
	names := in.texts()
	if hint := in.delimiterHint(in.record); hint != "" && len(names) == 1 && !in.fields[0].quoted {
		return nil, in.placed(fmt.Errorf("there is only one column%s, and if not, give a structure", hint))
	}
	for _, name := range names {
		in.columns = append(in.columns, inferredColumn{name: name, typ: types.Nothing})
	}
	err := in.nextRow()
	if errors.Is(err, io.EOF) && in.header == optionalHeader {
		return in.result(names)
	}
	if err != nil {
		return nil, err
	}
	if in.header != namesHeader {
		list, err := parseTypes(in.texts())
		if err == nil && len(list) == len(names) {
			return declared(names, list)
		}
		if in.header == typesHeader {
			return nil, in.placed(errors.Join(errors.New("the second row must have a type for each name"), err))
		}
	}
	return in.sample(names)
}

func declaredByMeta(meta []metaColumn, err error) ([]Column, error) {
	list := make([]*types.Type, len(meta))
	for i := 0; i < len(meta) && err == nil; i++ {
		list[i], err = types.Parse(meta[i].Type)
	}
	if err != nil {
		return nil, err
	}
	return declared(namesOf(meta), list)
}

func declared(names []string, list []*types.Type) (columns []Column, err error) {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("the header names %q twice", name)
		}
		columns = append(columns, Column{Name: name, Type: list[i]})
	}
	return columns, nil
}

// nextRow passes over empty lines, which say nothing of types.
func (in *inferrer) nextRow() (err error) {
	for err = in.next(); err == nil && in.isBlank(); {
		err = in.next()
	}
	switch {
	case err != nil:
		return err
	case !utf8.Valid(in.record) || in.line == 1 && bytes.IndexByte(in.record, 0) >= 0:
		return in.placed(errors.New("it is not UTF-8 text: save the file as UTF-8, or give a structure to take its bytes as they are"))
	case len(in.fields) > maxInferredColumns:
		return in.placed(errs.Limit("there are more than %d columns", maxInferredColumns))
	}
	return nil
}

func (in *inferrer) couldBeNames() bool {
	return !slices.ContainsFunc(in.fields, func(f field) bool { return in.parser.delimitedType(f) != types.String })
}

// sample takes the record and those after it as rows. The names are the fields of one before them, or nil.
func (in *inferrer) sample(names []string) ([]Column, error) {
	var err error
	for ; err == nil && in.rows < in.settings.InferenceRows && in.bytes < in.settings.InferenceBytes; err = in.nextRow() {
		if err := in.addRow(); err != nil {
			return nil, in.placed(err)
		}
		in.rows, in.bytes = in.rows+1, in.bytes+int64(len(in.record))
	}
	if unlessEOF(err) != nil {
		return nil, err
	}
	return in.result(names)
}

func (in *inferrer) addRow() error {
	if in.syntax != jsonObjects && in.columns == nil {
		in.columns = slices.Repeat([]inferredColumn{{typ: types.Nothing}}, len(in.fields))
	}
	if in.syntax != jsonObjects && len(in.fields) != len(in.columns) {
		return fmt.Errorf("the row has %d fields, and those before it have %d%s", len(in.fields), len(in.columns), in.widthHint())
	}
	for i, f := range in.fields {
		if f.key != nil {
			name, err := unquoted(f.key)
			if err != nil {
				return err
			}
			if i = in.columnNamed(string(name)); i == maxInferredColumns {
				return errs.Limit("there are more than %d columns", maxInferredColumns)
			}
		}
		if err := in.addField(&in.columns[i], f); err != nil {
			return err
		}
	}
	return nil
}

func (in *inferrer) widthHint() string {
	if len(in.fields) > len(in.columns) && in.rows <= 2 && !in.syntax.isJSON() {
		return "; to pass over a title, use SETTINGS input_format_csv_skip_first_lines or input_format_tsv_skip_first_lines"
	}
	return in.delimiterHint(in.record)
}

func (in *inferrer) columnNamed(name string) int {
	at, known := in.byName[name]
	if !known {
		at, in.columns = len(in.columns), append(in.columns, inferredColumn{name: name, typ: types.Nothing})
		in.byName[name] = at
	}
	return at
}

func (in *inferrer) addField(column *inferredColumn, f field) error {
	var t *types.Type
	if in.syntax.isJSON() {
		t = in.parser.jsonType(f.text, 0)
	} else {
		t = in.parser.delimitedType(f)
	}
	if column.first == nil && t != types.Nothing {
		column.first = t
	}
	if t.IsDateTime() && column.doubt == nil && in.parser.Dates == text.BestEffort && isAmbiguousDate(f.text) {
		column.doubt = in.placed(fmt.Errorf("%s may have its day first or its month: give a structure for the former, "+
			"or use SETTINGS date_time_input_format = 'best_effort_us'", f.text))
	}
	both := in.parser.common(column.typ, t)
	switch {
	case both != nil:
		column.typ = both
	case in.syntax.isJSON():
		return fmt.Errorf("%.60s is a %s, and the rows before it have a %s there, so give a structure",
			f.text, completed(t, false), completed(column.typ, false))
	default:
		column.typ = types.String
	}
	return nil
}

// result names the columns. Strings in the first row are a header only if something else comes below one.
func (in *inferrer) result(firstRow []string) ([]Column, error) {
	hasOthers := slices.ContainsFunc(in.columns, func(c inferredColumn) bool { return c.first != nil && c.first != types.String })
	named := in.syntax == jsonObjects || firstRow != nil && (in.header != optionalHeader || hasOthers)
	names, list := make([]string, len(in.columns)), make([]*types.Type, len(in.columns))
	for i, column := range in.columns {
		if column.doubt != nil && column.typ.IsDateTime() {
			return nil, column.doubt
		}
		if !in.syntax.isJSON() && column.typ.Contains(func(t *types.Type) bool { return t == types.Nothing }) {
			column.typ = types.String // such as [], which may as well be text
		}
		if names[i], list[i] = column.name, completed(column.typ, true); !named {
			names[i] = "c" + strconv.Itoa(i+1)
		}
	}
	return declared(names, list)
}
