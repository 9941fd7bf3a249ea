package part

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// A Schema is the columns of a part as they were written, which may differ from its table's.
type Schema struct {
	Columns  []*Column
	Versions serialization.Versions
	// StreamMarks is set for a Compact part that has a mark for each of a column's Streams.
	StreamMarks bool

	byName    map[string]*Column
	positions int // in each mark of a Compact part
}

// A Column is a stored column.
type Column struct {
	Name     string
	TypeName string
	Kind     serialization.Kind
	Streams  []string // in writing order; nil if the part is too old to list them

	part      *Part
	position  int  // of its first stream in a Compact part's marks
	positions int  // how many it has there
	labelled  bool // serialization.json names it
	parse     sync.Once
	typ       *types.Type
	err       error
}

// Column returns the stored column of that name, or nil.
func (s *Schema) Column(name string) *Column { return s.byName[name] }

// Type returns the stored type, or the reason why this one column cannot be read.
func (c *Column) Type() (*types.Type, error) {
	c.parse.Do(func() {
		if c.err != nil {
			return
		}
		var err error
		if c.typ, err = types.Parse(c.TypeName); err == nil {
			return
		}
		if !errors.Is(err, errs.ErrUnsupported) {
			err = errs.Corrupt("%w", err)
		}
		c.err = c.part.Blame(columnsFile, fmt.Errorf("column %q: %w", c.Name, err))
	})
	return c.typ, c.err
}

// NameIsConfirmed reports whether another of the part's files bears out the column's name, which
// no checksum covers in columns.txt.
func (c *Column) NameIsConfirmed(ctx context.Context) bool {
	if c.Streams != nil || c.labelled {
		return true
	}
	files, err := c.part.files(ctx)
	return err == nil && !c.part.Compact && len(c.dataFiles(files)) > 0
}

// Schema returns the part's columns.
func (p *Part) Schema(ctx context.Context) (*Schema, error) {
	if p.recovered != nil && p.recovered.schema != nil {
		return p.recovered.schema, nil
	}
	return Cached(ctx, p, Key{Kind: "schema"}, func() (*Schema, int64, error) { return p.loadSchema(ctx) })
}

func (p *Part) loadSchema(ctx context.Context) (*Schema, int64, error) {
	files, err := p.files(ctx)
	if err != nil {
		return nil, 0, err
	}
	s := &Schema{StreamMarks: p.marks.perStream()}
	text, err := p.Dir.Join(columnsFile).ReadFile(ctx, maxMetadata)
	if err == nil {
		s.Columns, err = parseColumns(string(text))
	}
	if err == nil {
		err = s.index(p)
	}
	if err != nil {
		return nil, 0, p.Blame(columnsFile, err)
	}

	streams, err := p.Dir.Join(substreamsFile).ReadFile(ctx, maxMetadata)
	switch {
	case err == nil:
		var listed []*Column
		if listed, err = parseSubstreams(string(streams)); err == nil {
			err = s.setStreams(listed)
		}
	case vfs.IsMissing(err) && !s.StreamMarks:
		err = nil
	}
	if err != nil {
		return nil, 0, p.Blame(substreamsFile, err)
	}
	if err := p.loadKinds(ctx, s); err != nil {
		return nil, 0, err
	}
	if p.Compact {
		s.placeMarks()
	} else if err := s.checkFiles(files); err != nil {
		return nil, 0, p.Blame(columnsFile, err)
	}
	if p.replaced(ctx) {
		return nil, 0, p.Blame(columnsFile, vfs.ErrChanged)
	}
	return s, int64(len(text) + 3*len(streams) + 400*len(s.Columns)), nil
}

func (s *Schema) index(p *Part) error {
	if len(s.Columns) == 0 {
		return errs.Corrupt("it lists no columns")
	}
	s.byName = make(map[string]*Column, len(s.Columns))
	for _, column := range s.Columns {
		if s.byName[column.Name] != nil {
			return errs.Corrupt("it lists column %q twice", column.Name)
		}
		column.part, s.byName[column.Name] = p, column
	}
	return nil
}

// setStreams takes the streams of each column from those of columns_substreams.txt.
func (s *Schema) setStreams(listed []*Column) error {
	if len(listed) != len(s.Columns) {
		return errs.Corrupt("it has %d columns, but %s has %d", len(listed), columnsFile, len(s.Columns))
	}
	for i, column := range s.Columns {
		if listed[i].Name != column.Name {
			return errs.Corrupt("it has column %q where %s has %q", listed[i].Name, columnsFile, column.Name)
		}
		column.Streams = listed[i].Streams
	}
	return nil
}

func (p *Part) loadKinds(ctx context.Context, s *Schema) error {
	text, ok, err := p.readOptional(ctx, serializationFile)
	if !ok {
		return err
	}
	versions, kinds, err := parseSerialization(text)
	if err != nil {
		return p.Blame(serializationFile, err)
	}
	s.Versions = versions
	for _, labelled := range kinds {
		column := s.Column(labelled.Name)
		if column == nil {
			continue // mutations can leave the entries of dropped columns behind
		}
		column.labelled = true
		if column.Kind, err = labelled.kind(); err != nil {
			column.err = p.Blame(serializationFile, err)
		}
	}
	return nil
}

func (s *Schema) placeMarks() {
	for _, column := range s.Columns {
		column.position, column.positions = s.positions, 1
		if s.StreamMarks {
			column.positions = len(column.Streams)
		}
		s.positions += column.positions
	}
}

// checkFiles catches a damaged name in a Wide part that has no second list to compare with: it
// leaves a column without files, and files without a column. Either alone occurs in sound parts.
// Old releases list a column that they have not written, which then counts as absent.
func (s *Schema) checkFiles(files *fileList) error {
	if s.Columns[0].Streams != nil || !files.hashed() {
		return nil
	}
	owned := map[string]bool{}
	var written, unwritten []*Column
	for _, column := range s.Columns {
		own := column.dataFiles(files)
		for _, file := range own {
			owned[file.Name] = true
		}
		if len(own) > 0 {
			written = append(written, column)
		} else {
			unwritten = append(unwritten, column)
		}
	}
	if len(unwritten) == 0 {
		return nil
	}
	for _, file := range files.sorted {
		stream, isData := strings.CutSuffix(file.Name, dataExtension)
		switch {
		case !isData || owned[file.Name] || strings.HasSuffix(stream, sharedSizes):
		case isHashedName(stream):
			return nil // it may belong to any column
		default:
			return errs.Corrupt("column %q has no files, and %s has no column", unwritten[0].Name, file.Name)
		}
	}
	if len(written) == 0 {
		return errs.Corrupt("no column has files")
	}
	s.Columns = written
	for _, column := range unwritten {
		delete(s.byName, column.Name)
	}
	return nil
}

// dataFiles returns the .bin files of a Wide part's column. Without a list of streams it goes by
// their names, and so misses hashed ones and the sizes that a Nested shares.
func (c *Column) dataFiles(files *fileList) []FileInfo {
	var own []FileInfo
	for _, stream := range c.Streams {
		if file, ok := files.findStream(stream, dataExtension); ok {
			own = append(own, file)
		}
	}
	if c.Streams != nil {
		return own
	}
	name := Escape(c.Name)
	for _, prefix := range []string{name + ".", name + "%2E"} {
		for _, file := range files.from(prefix) {
			if !strings.HasPrefix(file.Name, prefix) {
				break
			}
			if strings.HasSuffix(file.Name, dataExtension) {
				own = append(own, file)
			}
		}
	}
	return own
}

// Size sums the column's data files. It is zero in a Compact part, which records no such sizes.
func (c *Column) Size(ctx context.Context) (Size, error) {
	var size Size
	if c.part.Compact {
		return size, nil
	}
	files, err := c.part.files(ctx)
	if err != nil {
		return size, err
	}
	for _, file := range c.dataFiles(files) {
		size.add(file.Size)
	}
	return size, nil
}
