package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mergetree/mergetree/internal/function/jsonscan"
)

var (
	metaStart = pattern(`^\{\s*"meta"\s*:\s*\[`)
	dataStart = pattern(`^\s*,\s*"data"\s*:\s*\[`)
)

// A metaColumn is an element of "meta".
type metaColumn struct{ Name, Type string }

// openJSON passes what encloses the records, if anything does, and returns the columns that it declares.
func (s *scanner) openJSON() (meta []metaColumn, err error) {
	if err := s.skipGap(); err != nil {
		return nil, unlessEOF(err)
	}
	if opening := metaStart().Find(s.rest); opening != nil && s.header == metaHeader {
		s.skip(len(opening) - 1)
		if err := s.take(s.cutJSON); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(s.record, &meta); err != nil {
			return nil, s.placed(err)
		}
		if err := s.fill(); err != nil {
			return nil, err
		}
		if opening = dataStart().Find(s.rest); opening == nil {
			return nil, s.placed(errors.New(`"data" does not follow "meta"`))
		}
		s.skip(len(opening))
		s.enclosure = inData
	} else if s.rest[0] == '[' && s.syntax == jsonObjects {
		s.skip(1)
		s.enclosure = inArray
	}
	return meta, nil
}

// An enclosure is what JSON records lie in.
type enclosure uint8

const (
	inNothing enclosure = iota
	inArray
	inData // the array "data", after which come only totals and figures
	pastData
)

// skipGap passes what may stand between records. It returns io.EOF if nothing else is left.
func (s *scanner) skipGap() error {
	for {
		s.skip(len(s.rest) - len(bytes.TrimLeft(s.rest, " \t\r\n,;")))
		switch s.line = s.restLine; {
		case len(s.rest) > 0:
			return nil
		case s.drained:
			return io.EOF
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
}

func (s *scanner) nextJSON() error {
	if s.enclosure == pastData {
		return io.EOF
	}
	err := s.skipGap()
	opening := byte('{')
	if s.syntax == jsonArrays {
		opening = '['
	}
	switch {
	case errors.Is(err, io.EOF) && s.enclosure != inNothing:
		return s.placed(errors.New("the array of rows is not closed"))
	case err != nil:
		return err
	case s.rest[0] == ']' && s.enclosure == inData:
		s.enclosure = pastData
		return io.EOF
	case s.rest[0] == ']' && s.enclosure == inArray:
		s.skip(1)
		s.enclosure = inNothing
		return s.nextJSON()
	case s.rest[0] != opening:
		return s.placed(fmt.Errorf("a row starts with %q, not with %.20q", opening, s.rest))
	}
	if err := s.take(s.cutJSON); err != nil {
		return err
	}
	if !json.Valid(s.record) {
		return s.syntaxError()
	}
	for key, item := range jsonscan.Value(s.record).Items {
		s.fields = append(s.fields, field{text: item, key: key})
	}
	return nil
}

// cutJSON finds the end of an object or an array.
func (s *scanner) cutJSON() (size int, err error) {
	data, depth := s.rest, 0
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			for at++; at < len(data) && data[at] != '"'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1, nil
			}
		}
	}
	return 0, s.ifDrained("a quote or a bracket is not closed")
}

// syntaxError says what makes the record no JSON, and where.
func (s *scanner) syntaxError() error {
	err := json.Unmarshal(s.record, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		s.line += bytes.Count(s.record[:syntax.Offset-1], []byte{s.newline})
	}
	return s.placed(err)
}

// unquoted returns the contents of a JSON string.
func unquoted(value []byte) ([]byte, error) {
	if inside := value[1 : len(value)-1]; bytes.IndexByte(inside, '\\') < 0 {
		return inside, nil
	}
	contents, ok := jsonscan.AppendUnquoted(nil, value[1:])
	if !ok {
		return nil, errors.New("a string has half of a surrogate pair")
	}
	return contents, nil
}
