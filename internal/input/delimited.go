package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
)

// cutLine finds a line, and nothing in it.
func (s *scanner) cutLine() (int, error) {
	if at := bytes.IndexByte(s.rest, s.newline); at >= 0 || !s.drained {
		return at + 1, nil
	}
	return len(s.rest), nil
}

// cutCSV finds the fields of a record. Spaces and tabs around them are no part of them.
func (s *scanner) cutCSV() (size int, err error) {
	data, delimiter := s.rest, s.settings.CSVDelimiter[0]
	skipBlanks := func(at int) int {
		for at < len(data) && (data[at] == ' ' || data[at] == '\t') && data[at] != delimiter {
			at++
		}
		return at
	}
	for at := 0; ; at++ {
		if at = skipBlanks(at); at < len(data) && data[at] == '"' {
			length := quotedLength(data[at+1:])
			if length < 0 {
				return 0, s.ifDrained("a quote is not closed")
			}
			s.fields = append(s.fields, field{text: data[at+1 : at+1+length], quoted: true})
			at = skipBlanks(at + length + len(`""`))
		} else {
			start := at
			for at < len(data) && data[at] != delimiter && data[at] != '\n' && data[at] != '\r' {
				at++
			}
			s.fields = append(s.fields, field{text: bytes.TrimRight(data[start:at], " \t")})
		}
		switch {
		case at+1 >= len(data) && !s.drained: // what follows may double a quote, or be the LF of a CRLF
			return 0, nil
		case at == len(data):
			return at, nil
		case data[at] == '\r' && bytes.HasPrefix(data[at+1:], []byte{'\n'}):
			return at + 2, nil
		case data[at] == '\r' || data[at] == '\n':
			return at + 1, nil
		case data[at] != delimiter:
			return 0, fmt.Errorf("%q follows the closing quote of field %d%s", data[at:at+1], len(s.fields), s.delimiterHint(data[at:at+1]))
		}
	}
}

// quotedLength returns how many bytes precede the first quote that is not doubled, or -1.
func quotedLength(data []byte) int {
	for length := 0; ; length += len(`""`) {
		at := bytes.IndexByte(data[length:], '"')
		if at < 0 {
			return -1
		}
		if length += at; length+1 == len(data) || data[length+1] != '"' {
			return length
		}
	}
}

// cutTSV finds the fields of a record. A backslash takes the meaning from a tab or a line end.
func (s *scanner) cutTSV() (size int, err error) {
	data, start := s.rest, 0
	for at := 0; at < len(data) && size == 0; at++ {
		switch data[at] {
		case '\\':
			if s.syntax == tsv {
				at++
			}
		case '\t':
			s.fields, start = append(s.fields, field{text: data[start:at]}), at+1
		case s.newline:
			data, size = data[:at], at+1
		}
	}
	if size == 0 && s.drained {
		size = len(data)
	}
	s.fields = append(s.fields, field{text: bytes.TrimSuffix(data[start:], []byte{'\r'})})
	return size, nil
}

// ifDrained returns an error if no more text can come to mend it.
func (s *scanner) ifDrained(message string) error {
	if s.drained {
		return errors.New(message)
	}
	return nil
}

// isBlank reports whether the record is an empty line.
func (s *scanner) isBlank() bool {
	return len(s.fields) == 1 && len(s.fields[0].text) == 0 && !s.fields[0].quoted
}

// isEmpty reports whether a field of CSV is left out. In TSV an empty one is an empty string.
func (s *scanner) isEmpty(f field) bool { return s.syntax == csv && len(f.text) == 0 && !f.quoted }

func (s *scanner) isNull(f field) bool {
	switch s.syntax {
	case csv:
		return !f.quoted && string(f.text) == string(s.settings.CSVNull)
	case tsv, rawTSV:
		return string(f.text) == string(s.settings.TSVNull)
	}
	return f.text[0] == 'n'
}

// unescaped returns the text that a field of CSV or TSV spells.
func (s *scanner) unescaped(f field) []byte {
	switch {
	case f.quoted && bytes.IndexByte(f.text, '"') >= 0:
		return bytes.ReplaceAll(f.text, []byte(`""`), []byte(`"`))
	case s.syntax == tsv && bytes.IndexByte(f.text, '\\') >= 0:
		return text.AppendUnescaped(nil, f.text)
	}
	return f.text
}

// delimiterHint returns advice for a message, if some text suggests that the fields are separated by something else.
func (s *scanner) delimiterHint(written []byte) string {
	others := []byte(";\t|,")
	at := slices.IndexFunc(others, func(c byte) bool {
		return bytes.IndexByte(written, c) >= 0 && (s.syntax == csv && c != s.settings.CSVDelimiter[0] || s.syntax != csv && c != '\t')
	})
	switch {
	case at < 0 || s.syntax.isJSON():
		return ""
	case others[at] == '\t':
		return "; if tabs separate the fields, use the format TSV"
	}
	return fmt.Sprintf("; if %q separates the fields, use the format CSV with SETTINGS format_csv_delimiter = %[1]q", others[at])
}
