package input_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

// read returns the rows of some data, each with a bar after it, or else the error.
func read(formatName, structure, data string) string {
	var rows []string
	s := settings.Defaults()
	format, err := input.Find(formatName)
	columns, badStructure := input.ParseStructure(structure)
	if err = errors.Join(err, badStructure); err != nil {
		return err.Error()
	}
	table, err := input.OfText(data, format, columns, &s)
	if err == nil {
		err = table.Read(table.Columns, func(block input.Block) error {
			for row := range block.Rows {
				for i, column := range table.Columns {
					rows = append(rows, column.Name+"="+spell(column, block.Columns[i], row))
				}
				rows = append(rows, "|")
			}
			return nil
		})
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(rows, " ")
}

func spell(column input.Column, v vector.Vector, row int) string {
	s := settings.Defaults()
	writer, err := text.NewWriter(column.Type, text.Quoted, s.SessionZone)
	if err != nil {
		return err.Error()
	}
	return string(writer(nil, v, row))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	inUTF16 := func(order unicode.Endianness) func(string) string {
		return func(clean string) string {
			saved, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
			return saved
		}
	}
	withLineEnd := func(end string) func(string) string {
		return func(clean string) string { return strings.ReplaceAll(clean, "\n", end) }
	}
	for format, clean := range map[string]string{
		"CSV": "n,s\n1,é\n2,\"b\"\n", "TSV": "n\ts\n1\té\n2\tb\n", "JSONEachRow": "{\"n\":1,\"s\":\"é\"}\n{\"n\":2,\"s\":\"b\"}\n",
		"JSONCompactEachRowWithNames": "[\"n\",\"s\"]\n[1,\"é\"]\n[2,\"b\"]\n",
	} {
		for way, save := range map[string]func(string) string{
			"BOM": func(clean string) string { return "\uFEFF" + clean }, "no last line end": strings.TrimSpace,
			"CRLF": withLineEnd("\r\n"), "CR": withLineEnd("\r"), "empty lines": withLineEnd("\n\n"),
			"UTF-16LE": inUTF16(unicode.LittleEndian), "UTF-16BE": inUTF16(unicode.BigEndian),
		} {
			for _, structure := range []string{"auto", "n UInt8, s String"} {
				if got := read(format, structure, save(clean)); got != "n=1 s='é' | n=2 s='b' |" {
					t.Errorf("%s with %s as %s: %s", format, way, structure, got)
				}
			}
		}
	}
}

// ClickHouse writes this header, and reads only defaults under it.
func TestHeaderMayNameTheElementsOfATuple(t *testing.T) {
	if got := read("CSVWithNames", "t Tuple(x Int8, y String), n Int8", "t.y,n,t.x\na,2,1"); got != "t=(1,'a') n=2 |" {
		t.Error(got)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	const two = "n UInt8, s String"
	for _, c := range [][4]string{
		{"CSV", two, "1,\"a\nb\"\nx,c", `line 3: column n: "x" is no UInt8`},
		{"CSV", two, "256,a", `line 1: column n: "256" does not fit UInt8`},
		{"CSV", two, "1,a\n2,\"b\n3,c\n", "line 2: a quote is not closed"},
		{"CSV", two, "1,\"a\"b", `line 1: "b" follows the closing quote of field 2`},
		{"CSV", two, "1,a\n2", "line 2: the row has 1 fields, and 2 are expected"},
		{"CSV", two, "1;a", "format_csv_delimiter = ';'"},
		{"CSV", two, "n,s\nInt8,String", "line 2: column n is a UInt8, and the header says Int8"},
		{"CSV", two, "s,s\na,b", "the header names s twice"},
		{"CSV", "d Date", "2020-01-02 03:04:05", "is no Date"},
		{"CSV", "d Decimal(3, 1)", "100", "does not fit Decimal(3, 1)"},
		{"CSVWithNames", two, "n;s\n1;a", "the header names none of the columns n, s; if ';' separates"},
		{"CSV", "auto", "n;s\n1;a", "there is only one column; if ';' separates"},
		{"CSV", "auto", "n\ts\n1\ta", "use the format TSV"},
		{"CSV", "auto", "Prices\nn,s\n1,a", "line 2: the row has 2 fields, and those before it have 1; to pass over a title"},
		{"CSV", "auto", "n,s\n1,caf\xe9", "line 2: it is not UTF-8"},
		{"CSV", "auto", "d\n13/02/2020\n01/02/2020", "line 3: 01/02/2020 may have its day first"},
		{"CSV", "auto", "", "no rows to infer"},
		{"JSONEachRow", two, "{\"n\":1}\n{\n\"n\":1,}", "line 3: invalid character '}'"},
		{"JSONEachRow", two, "{\"n\":1}\n{\"n\":1.5}", `line 2: column n: "1.5" is no UInt8`},
		{"JSONEachRow", two, `{"n":1,"n":2}`, "column n is given twice"},
		{"JSONEachRow", two, `{"s":"\ud83d"}`, "surrogate"},
		{"JSONEachRow", two, `[{"n":1},`, "the array of rows is not closed"},
		{"JSONEachRow", two, `{"n":1}{"n":`, "a quote or a bracket is not closed"},
		{"JSONEachRow", two, "n,s", `a row starts with '{'`},
		{"JSONEachRow", "t DateTime", `{"t":1700000000123}`, "does not fit DateTime"},
		{"JSONEachRow", "auto", "{\"a\":1}\n{\"a\":[1]}", "line 2: [1] is a Array(Int64), and the rows before it have a Int64"},
		{"JSONEachRowWithNames", two, "", "the input format JSONEachRowWithNames"},
	} {
		if got := read(c[0], c[1], c[2]); !strings.Contains(got, c[3]) {
			t.Errorf("%s %q: got %s, want %s", c[0], c[2], got, c[3])
		}
	}
}

func readStrings(source io.Reader, formatName string, s settings.Settings) (all []string, err error) {
	format, _ := input.Find(formatName)
	columns, _ := input.ParseStructure("first String, second String")
	err = input.Read(source, format, columns, &s, func(block input.Block) error {
		for row := range block.Rows {
			all = append(all, string(vector.StringAt(block.Columns[0], row)), string(vector.StringAt(block.Columns[1], row)))
		}
		return nil
	})
	return all, err
}

// The strings are many and long enough to lie across the ends of buffers and of blocks.
func TestReadsWhatWasWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		format                string
		style                 text.Style
		before, between, next string
	}{{"CSV", text.CSV, "", ",", "\r\n"}, {"TSV", text.Escaped, "", "\t", "\n"}, {"JSONCompactEachRow", text.JSON, "[", ",", "]\n"}} {
		var want []string
		var data []byte
		for i := range 20_000 {
			value := make([]byte, random.IntN(20))
			if i == 10_000 {
				value = make([]byte, 200_000)
			}
			for j := range value {
				const alphabet = "a \"'\\N,\t\r\n[]{}\x00"
				value[j] = alphabet[random.IntN(len(alphabet))]
			}
			before, after := c.before, c.between
			if i%2 == 1 {
				before, after = "", c.next
			}
			want, data = append(want, string(value)), append(text.AppendString(append(data, before...), value, c.style), after...)
		}
		got, err := readStrings(iotest.HalfReader(bytes.NewReader(data)), c.format, settings.Defaults())
		if err != nil || strings.Join(got, "|") != strings.Join(want, "|") {
			t.Errorf("%s: %d of %d strings, or other ones, %v", c.format, len(got), len(want), err)
		}
	}
}

func TestASourceThatIsCutShortIsAnError(t *testing.T) {
	source := io.MultiReader(strings.NewReader("a,b\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := readStrings(source, "CSV", settings.Defaults()); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestSettingsThatChangeRowsAreNeverIgnored(t *testing.T) {
	s := settings.Defaults()
	err := s.Set("input_format_csv_trim_whitespaces", "0")
	if _, refusal := readStrings(strings.NewReader("a,b"), "CSV", s); err != nil || !errors.Is(refusal, errs.ErrUnsupported) {
		t.Errorf("got %v and %v", err, refusal)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"[]", "a,b\n1,\"[1]\"", "1\t(1,{'a':[]})\t\\N", `[{"a":{"b":[1,null]}},{"a":{}}]`, `{"meta":[],"data":[[1]]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, data string) { // none may panic
		for _, format := range []string{"CSV", "TSV", "JSON", "JSONCompact", "JSONCompactEachRowWithNamesAndTypes"} {
			read(format, "auto", data)
			read(format, "a Dynamic, b Tuple(Int8, Array(Nullable(String)))", data)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	s := settings.Defaults()
	columns, _ := input.ParseStructure("id UInt64, name String, price Float64, at DateTime")
	for name, row := range map[string]string{
		"CSV":         "123456,\"some name\",19.99,2025-01-31 12:00:00\n",
		"JSONEachRow": `{"id":123456,"name":"some name","price":19.99,"at":"2025-01-31 12:00:00"}` + "\n",
	} {
		format, _ := input.Find(name)
		data := strings.Repeat(row, 100_000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := input.Read(strings.NewReader(data), format, columns, &s, func(input.Block) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
