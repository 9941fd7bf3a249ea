package part

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/serialization"
)

// recoverSchema is loadSchema for a part that may have lost any of its three lists.
func (p *Part) recoverSchema(ctx context.Context, files *fileList, expected Expected) (*Schema, error) {
	s, orderAssumed, err := p.recoverColumns(ctx, files, expected)
	if err != nil {
		return nil, err
	}
	err = p.loadKinds(ctx, s)
	if err != nil && !IsDamage(err) {
		return nil, err
	}
	_, listed := files.find(serializationFile)
	kindsLost := err != nil || !listed && !files.hashed()
	streamsKnown := s.Columns[0].Streams != nil

	if p.Compact && !streamsKnown && (kindsLost || orderAssumed || p.marks.perStream()) {
		return s, p.recoverLayout(ctx, s, lostLists{kindsLost, orderAssumed}, expected.StateLength)
	}
	if kindsLost {
		s.recoverKinds(files)
	}
	if !p.Compact {
		return s, p.Blame(columnsFile, s.checkFiles(files))
	}
	s.StreamMarks = p.marks.perStream()
	s.placeMarks()
	return s, nil
}

// recoverColumns gives a schema its columns' names and types, and their streams if those are listed.
func (p *Part) recoverColumns(ctx context.Context, files *fileList, expected Expected) (s *Schema, orderAssumed bool, err error) {
	typed, columnsFault := p.readList(ctx, columnsFile, parseColumns)
	withStreams, streamsFault := p.readList(ctx, substreamsFile, parseSubstreams)
	for _, fault := range []error{columnsFault, streamsFault} {
		if fault != nil && !IsDamage(fault) {
			return nil, false, fault
		}
	}
	s = new(Schema)
	switch {
	case columnsFault == nil:
		if s.Columns = typed; streamsFault == nil {
			err = p.Blame(substreamsFile, s.setStreams(withStreams))
		}
	case streamsFault == nil:
		s.Columns = withStreams
	case !p.Compact:
		s.Columns = expected.columnsIn(files)
	case expected.InOrder:
		s.Columns, orderAssumed = expected.columns(), true
	default:
		return nil, false, columnsFault
	}
	if err = cmp.Or(err, p.Blame(columnsFile, s.index(p))); err == nil && columnsFault != nil {
		p.recoverTypes(s, files, expected)
	}
	return s, orderAssumed, err
}

func (p *Part) readList(ctx context.Context, name string, parse func(string) ([]*Column, error)) (columns []*Column, err error) {
	text, err := p.Dir.Join(name).ReadFile(ctx, maxMetadata)
	if err == nil {
		columns, err = parse(string(text))
	}
	return columns, p.Blame(name, err)
}

func (e Expected) columns() (columns []*Column) {
	for _, column := range e.Columns {
		columns = append(columns, &Column{Name: column.Name})
	}
	return columns
}

// columnsIn returns the columns of a Wide part by the names of its files. An expected column
// without files is left out only if checksums.txt proves that it never had any.
func (e Expected) columnsIn(files *fileList) []*Column {
	complete := files.hashed() && !slices.ContainsFunc(files.sorted, func(file FileInfo) bool {
		return isHashedName(strings.TrimSuffix(file.Name, dataExtension))
	})
	lacksFiles := func(column *Column) bool { return len(column.dataFiles(files)) == 0 }
	columns := slices.DeleteFunc(e.columns(), func(column *Column) bool { return complete && lacksFiles(column) })
	// Other files belong to columns that the table no longer has, or that ClickHouse adds.
	for _, file := range files.sorted {
		stream, isData := strings.CutSuffix(file.Name, dataExtension)
		escaped, _, _ := strings.Cut(stream, ".")
		name := Unescape(escaped)
		related := func(c *Column) bool {
			return c.Name == name || strings.HasPrefix(name, c.Name+".") || strings.HasPrefix(c.Name, name+".")
		}
		if isData && !isHashedName(stream) && !slices.ContainsFunc(columns, related) {
			columns = append(columns, &Column{Name: name})
		}
	}
	return columns
}

// ownTypes are those of the columns that ClickHouse adds to parts and patches.
var ownTypes = map[string]string{
	"_row_exists": "UInt8", "_block_number": "UInt64", "_block_offset": "UInt64",
	"_part": "LowCardinality(String)", "_part_offset": "UInt64", "_part_data_version": "UInt64",
}

func (p *Part) recoverTypes(s *Schema, files *fileList, expected Expected) {
	for _, column := range s.Columns {
		column.TypeName = ownTypes[column.Name]
	}
	for _, known := range expected.Columns {
		if column := s.Column(known.Name); column != nil {
			column.TypeName = known.TypeName
		}
	}
	for _, column := range s.Columns {
		// Most other types would fail to decode. This one would turn NULL into a value.
		dropsNulls := column.hasStream(files, Escape(column.Name)+".null") && !strings.Contains(column.TypeName, "Nullable(")
		if column.TypeName == "" || dropsNulls {
			column.err = p.Blame(columnsFile, errs.Corrupt("it is lost, and nothing else proves the type of column %q", column.Name))
		}
	}
}

// hasStream goes by the column's list of streams, or else by the files of a Wide part.
func (c *Column) hasStream(files *fileList, stream string) bool {
	if c.Streams != nil {
		return slices.Contains(c.Streams, stream)
	}
	_, found := files.findStream(stream, dataExtension)
	return found
}

// recoverKinds tells from the names of the streams what serialization.json said.
func (s *Schema) recoverKinds(files *fileList) {
	const stringSizes, mapBuckets = ".size", ".buckets_info"
	s.Versions = serialization.Versions{SparseNullable: true}
	for _, column := range s.Columns {
		typ, err := column.Type()
		if err != nil {
			continue
		}
		streams := slices.Clone(column.Streams)
		for _, file := range column.dataFiles(files) {
			streams = append(streams, strings.TrimSuffix(file.Name, dataExtension))
		}
		outermost := map[string]bool{} // the strings and maps that only Tuples enclose
		column.Kind = kindOf(typ, Escape(column.Name), func(t *types.Type, stream string) bool {
			outermost[stream] = t.Kind == types.KindString || t.Kind == types.KindMap
			for _, suffix := range []string{stringSizes, mapBuckets} {
				if column.hasStream(files, stream+suffix) { // its file's name may be a hash
					streams = append(streams, stream+suffix)
				}
			}
			return column.hasStream(files, stream+".sparse.idx")
		})
		for _, stream := range streams {
			if owner, ok := strings.CutSuffix(stream, stringSizes); ok {
				s.Versions.StringSizes, s.Versions.Nested = true, s.Versions.Nested || !outermost[owner]
			} else if owner, ok := strings.CutSuffix(stream, mapBuckets); ok {
				s.Versions.BucketedMaps, s.Versions.Nested = true, s.Versions.Nested || !outermost[owner]
			}
		}
	}
}

// kindOf asks about the stream of a column, or about that of each field of a Tuple.
func kindOf(t *types.Type, stream string, isSparse func(t *types.Type, stream string) bool) (kind serialization.Kind) {
	if t.Kind != types.KindTuple {
		return serialization.Kind{Sparse: isSparse(t, stream)}
	}
	for i, field := range t.Elems {
		kind.Fields = append(kind.Fields, kindOf(field, stream+Escape("."+subcolumn.FieldName(t, i)), isSparse))
	}
	return kind
}
