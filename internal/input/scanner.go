package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
)

const (
	firstBufferBytes = 64 << 10
	// maxRecordBytes keeps a quote that is never closed from taking all of a large file into memory.
	maxRecordBytes = 64 << 20
)

// A field is one value as it is written, with its escapes.
type field struct {
	text   []byte
	key    []byte // in a JSON object, with its quotes
	quoted bool   // in CSV; text is what lies between the quotes
}

// A scanner cuts text into records. A record's fields last until the next is read.
type scanner struct {
	Format
	settings *settings.Settings

	fields []field
	record []byte // all of it, as written
	line   int    // on which it starts

	source       io.Reader
	buffer, rest []byte
	drained      bool // the source has no more than rest
	newline      byte // CR in a file that has no LF
	restLine     int
	enclosure    enclosure
}

// newScanner passes over the lines that the settings say are no data.
func newScanner(source io.Reader, format Format, s *settings.Settings) (*scanner, error) {
	if err := s.CheckInput(); err != nil {
		return nil, err
	}
	sc := &scanner{
		Format: format, settings: s, source: transform.NewReader(source, unicode.BOMOverride(transform.Nop)),
		buffer: make([]byte, firstBufferBytes), newline: '\n', restLine: 1,
	}
	if err := sc.fill(); err != nil {
		return nil, err
	}
	if bytes.IndexByte(sc.rest, '\n') < 0 && bytes.IndexByte(sc.rest, '\r') >= 0 {
		sc.newline = '\r'
	}
	skipped, detect := s.TSVSkippedLines, s.TSVDetectHeader
	if format.syntax == csv {
		skipped, detect = s.CSVSkippedLines, s.CSVDetectHeader
	}
	if format.header == optionalHeader && !detect {
		sc.header = noHeader
	}
	for ; skipped > 0 && !format.syntax.isJSON(); skipped-- {
		if err := sc.take(sc.cutLine); err != nil {
			return sc, unlessEOF(err)
		}
	}
	return sc, nil
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// next reads a record, or returns io.EOF.
func (s *scanner) next() error {
	switch s.syntax {
	case csv:
		return s.take(s.cutCSV)
	case tsv, rawTSV:
		return s.take(s.cutTSV)
	}
	return s.nextJSON()
}

// take consumes as many bytes as cut finds at the start of the rest. It returns 0 if it must see more to tell.
func (s *scanner) take(cut func() (size int, err error)) error {
	for s.line = s.restLine; len(s.rest) > 0 || !s.drained; {
		s.fields = s.fields[:0]
		size, err := cut()
		switch {
		case err != nil:
			return s.placed(err)
		case size > 0:
			s.record = s.rest[:size]
			s.skip(size)
			return nil
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
	return io.EOF
}

func (s *scanner) skip(size int) {
	s.restLine += bytes.Count(s.rest[:size], []byte{s.newline})
	s.rest = s.rest[size:]
}

// fill reads until the buffer is full, and doubles it first if the rest takes it all.
func (s *scanner) fill() error {
	if len(s.rest) == len(s.buffer) {
		if len(s.buffer) >= maxRecordBytes {
			return s.placed(errs.Limit("the row is longer than %d MiB; is a quote or a bracket not closed?", maxRecordBytes>>20))
		}
		s.buffer = make([]byte, 2*len(s.buffer))
	}
	filled := copy(s.buffer, s.rest)
	for filled < len(s.buffer) && !s.drained { // io.ReadFull would take a compressed file that is cut short for a whole one
		n, err := s.source.Read(s.buffer[filled:])
		if unlessEOF(err) != nil {
			return err
		}
		filled, s.drained = filled+n, err != nil
	}
	s.rest = s.buffer[:filled]
	return nil
}

// A LineError is a fault in the data.
type LineError struct {
	Line int // from 1
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

func (s *scanner) placed(err error) error { return &LineError{s.line, err} }
