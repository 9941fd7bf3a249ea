package script

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/mergetree/mergetree/parse"
)

// read returns each statement of a file after its line.
func read(file string) (list []string, err error) {
	text, err := Decode(file)
	statements, _ := Split(text)
	for _, s := range statements {
		list = append(list, fmt.Sprintf("%d: %s", s.Line(), strings.TrimSpace(s.Text())))
	}
	return list, err
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	file, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

const sample = "-- it's first\nSELECT ';';;\n\nSELECT 'Café\nNoir'; # more\nUSE d\n"

func TestEveryWayToSaveAFileReadsTheSame(t *testing.T) {
	want := []string{"2: SELECT ';'", "4: SELECT 'Café\nNoir'", "6: USE d"}
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			// With fewer than six replaced, the line ends are mixed.
			for replaced := range 7 {
				text := strings.Replace(sample, "\n", lineEnd, replaced)
				if lineEnd == "\r" && replaced == 2 {
					continue // that spells CRLF
				}
				if got, err := read(encode(t, e, text)); err != nil || !slices.Equal(got, want) {
					t.Errorf("%q in %v: got %q, %v", text, e, got, err)
				}
			}
		}
	}
}

func TestBytesThatAreNoLineEndsOrEncodingsStay(t *testing.T) {
	for file, want := range map[string]string{
		"SELECT 'a\rb'":          "1: SELECT 'a\rb'",
		"SELECT 'a\r\nb';\n":     "1: SELECT 'a\r\nb'",
		"\r\nSELECT 'a\rb';\r\n": "2: SELECT 'a\rb'",
		"SELECT 'a\x00b'":        "1: SELECT 'a\x00b'",
		"-- Caf\xe9\nSELECT 1":   "2: SELECT 1",
		"1":                      "1: 1",
	} {
		if got, err := read(file); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q, %v", file, got, err)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, c := range []struct {
		encoding encoding.Encoding
		line     int
	}{
		{charmap.Windows1252, 4},
		{charmap.Macintosh, 4},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 1},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 1},
		{utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), 1},
	} {
		want := fmt.Sprintf("line %d is not UTF-8", c.line)
		if _, err := read(encode(t, c.encoding, sample)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", c.encoding, err, want)
		}
	}
}

func TestSyntaxErrorHasItsPlaceInTheScript(t *testing.T) {
	statements, _ := Split("SELECT 1;\rSELECT 'é'; SELECT )")
	const want = "line 2, column 20"
	if _, err := statements[2].Parse(parse.Parse); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("SELECT ';' /* ; */;; -- a\rSELECT 'open\r\n")
	f.Fuzz(func(t *testing.T, script string) {
		_, _ = Decode(script)
		statements, _ := Split(script)
		end := 0
		for _, s := range statements {
			if s.begin < end || s.end < s.begin || s.end > len(s.script) {
				t.Fatalf("got %v", statements)
			}
			end = s.end
		}
	})
}

func TestDataIsNotCutAtItsSemicolons(t *testing.T) {
	for _, c := range [][2]string{
		{"INSERT INTO t (a) FORMAT CSV\n';\nb;", "\n \n"},
		{"insert into format format TSV\n\t\na", "\n\n"},
		{"INSERT INTO t FORMAT CSV 1", "\n;\n"},
		{"INSERT INTO t FORMAT JSONEachRow {\"a\": \"};\"},\n\n{}", " ;"},
		{"INSERT INTO t SELECT (a), format FROM u", ";"},
		{"INSERT INTO d.format VALUES (1)", ";"},
		{"INSERT INTO t FORMAT Values (';')", ";"},
	} {
		statements, _ := Split(c[0] + c[1] + "SELECT 1")
		if len(statements) != 2 || statements[0].Text() != c[0] || statements[1].Text() != "SELECT 1" {
			t.Errorf("%q gave %v", c[0], statements)
		}
	}
}
