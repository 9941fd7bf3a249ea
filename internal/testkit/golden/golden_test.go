package golden

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const sample = `-- fixture: ../shop.zip

-- unordered
SELECT s
FROM t
----
s
String
\|
----
\|error: no

-- our error: no such
SELECT nothing
----
error: UNKNOWN_IDENTIFIER

SELECT 'not recorded yet'

-- The end.
`

func TestParse(t *testing.T) {
	f, err := Parse("testdata/sql/a.answers", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(f.Bytes()); got != sample {
		t.Errorf("written back as:\n%s", got)
	}
	if want := filepath.Join("testdata", "shop.zip"); f.Fixture != want {
		t.Errorf("fixture %q, want %q", f.Fixture, want)
	}
	for i := range f.Cases {
		f.Cases[i].comments = nil
	}
	want := []Case{
		{Line: 4, Query: "SELECT s\nFROM t", Unordered: true, Answer: &Answer{Lines: []string{"s", "String", "", "----", "error: no"}}},
		{Line: 14, Query: "SELECT nothing", OurError: "no such", Answer: &Answer{Error: "UNKNOWN_IDENTIFIER"}},
		{Line: 18, Query: "SELECT 'not recorded yet'"},
	}
	if !reflect.DeepEqual(f.Cases, want) {
		t.Errorf("got %+v, want %+v", f.Cases, want)
	}
}

func TestCompare(t *testing.T) {
	many := strings.Repeat("1\n", maxRows)
	for _, test := range []struct {
		typ, want, got string
		unordered      bool
		complaint      string
	}{
		{"Float64", "0.3", "0.30000000000000004", false, ""},
		{"Float64", "1", "1.00000001", false, "row 1 differs in column x"},
		{"Float64", "1", "1.0", false, "row 1"},
		{"Float64", "inf", "1e308", false, "row 1"},
		{"Nullable(Float32)", "1", "1.000001", false, ""},
		{"Array(Float64)", "[1,0.3]", "[1,0.30000000000000004]", false, ""},
		{"Tuple(UInt64, Float64)", "(10000000000,1)", "(10000000001,1)", false, "row 1"},
		{"UInt8", "1\n2", "2\n1", false, "row 1"},
		{"UInt8", "1\n2", "2\n1", true, ""},
		{"UInt8", "1\n2", "1", false, `missing one is "2"`},
		{"String", "a", "a\n", false, `extra one is ""`},
		{"UInt8", many + "2", many + "3", false, "digests differ"},
		{"UInt8", many + "2", "2\n" + many[:len(many)-1], true, ""},
		{"Float64", many + "0.3", many + "0.30000000000000004", false, ""},
	} {
		c := Case{Unordered: test.unordered}
		c.Record([]byte("x\n" + test.typ + "\n" + test.want + "\n"))
		err := c.Compare([]byte("x\n"+test.typ+"\n"+test.got+"\n"), nil)
		if (err == nil) != (test.complaint == "") || err != nil && !strings.Contains(err.Error(), test.complaint) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestCompareOutcomes(t *testing.T) {
	failure := errors.New("failed")
	refused, answered := Case{Answer: &Answer{Error: "SYNTAX_ERROR"}}, Case{}
	answered.Record([]byte("x\nUInt8\n"))
	for want, err := range map[string]error{
		"want the error SYNTAX_ERROR": refused.Compare(nil, nil),
		"got an error":                answered.Compare(nil, failure),
		"types differ":                answered.Compare([]byte("x\nUInt16\n"), nil),
		"no answer has been recorded": new(Case).Compare(nil, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnErrorMustBeOfTheRecordedKind(t *testing.T) {
	for _, test := range []struct {
		code, ourError, message string
		passes                  bool
	}{
		{"UNKNOWN_IDENTIFIER", "", `unknown column "a"`, true},
		{"UNKNOWN_IDENTIFIER", "", `unknown table "a"`, false},
		{"UNKNOWN_IDENTIFIER", "", "Code: 47. DB::Exception: Unknown expression identifier. (UNKNOWN_IDENTIFIER)", true},
		{"UNKNOWN_FUNCTION", "", `not supported: unknown function "f"`, true},
		{"ILLEGAL_DIVISION", "", "division by zero", true},
		{"ILLEGAL_DIVISION", "", "decimal overflow", false},
		{"ILLEGAL_TYPE_OF_ARGUMENT", "", "not supported: the type QBit", false},
		{"BAD_ARGUMENTS", "", "the step must not be 0", true},
		{"BAD_ARGUMENTS", "", `not supported: unknown function "f"`, false},
		{"BAD_ARGUMENTS", "", "f(String): illegal types of arguments", false},
		{"BAD_ARGUMENTS", "illegal types", "f(String): illegal types of arguments", true},
		{"BAD_ARGUMENTS", "illegal types", "the step must not be 0", false},
		{"BAD_ARGUMENTS", "", "internal error: index out of range", false},
		{"BAD_ARGUMENTS", "out of range", "internal error: index out of range", false},
	} {
		c := Case{OurError: test.ourError, Answer: &Answer{Error: test.code}}
		if complaint := c.Compare(nil, errors.New(test.message)); (complaint == nil) != test.passes {
			t.Errorf("%+v: got %v", test, complaint)
		}
	}
}

// FuzzRoundTrip checks that any file can be parsed, and that any output survives being stored.
func FuzzRoundTrip(f *testing.F) {
	f.Add(sample)
	f.Add("\n\t\n\\|\ndigest: 1\n-- unordered\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Parse("a.answers", []byte(text))
		file := File{Cases: []Case{{Query: "SELECT 1"}}}
		file.Cases[0].Record([]byte(text))
		again, err := Parse("a.answers", file.Bytes())
		if err != nil || len(again.Cases) != 1 {
			t.Fatalf("got %+v, %v", again, err)
		}
		if err := again.Cases[0].Compare([]byte(text), nil); err != nil {
			t.Fatal(err)
		}
	})
}
