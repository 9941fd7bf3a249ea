package serialization

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func show(t *types.Type, v vector.Vector) string {
	write := must(text.NewWriter(t, text.Escaped, calendar.UTC))
	rows := make([]string, v.Len())
	for i := range rows {
		rows[i] = string(write(nil, v, i))
	}
	return strings.Join(rows, " ")
}

type recordedValue struct {
	typ            *types.Type
	text           string
	alone, dynamic []byte
}

func recordedValues() (values []recordedValue) {
	for _, c := range must(golden.Read("testdata/values.answers")).Cases {
		name, _, _ := strings.Cut(c.Answer.Lines[1], "\t")
		fields := strings.Split(c.Answer.Lines[2], "\t")
		t := must(types.Parse(strings.ReplaceAll(name, `\'`, "'")))
		values = append(values, recordedValue{t, fields[0], must(hex.DecodeString(fields[1])), must(hex.DecodeString(fields[2]))})
	}
	return values
}

func checkValue(t *testing.T, typ *types.Type, data []byte, want string) vector.Vector {
	v := vector.New(typ)
	for range 2 {
		if size, err := DecodeValue(v, typ, append(data, 7)); size != len(data) || err != nil {
			t.Fatalf("%x took %d bytes: %v", data, size, err)
		}
	}
	if got := show(typ, v); got != want+" "+want {
		t.Errorf("%x twice is %s, want %s", data, got, want)
	}
	// ClickHouse writes the paths of JSON in no fixed order.
	encoded, again := AppendValue(nil, typ, v, 1), vector.New(typ)
	must(DecodeValue(again, typ, encoded))
	if len(encoded) != len(data) || show(typ, again) != want || !bytes.Equal(encoded, data) && !strings.HasPrefix(want, `{"`) {
		t.Errorf("%s encodes to %x, want %x", want, encoded, data)
	}
	for size := range len(data) {
		if _, err := DecodeValue(vector.New(typ), typ, data[:size]); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%x: %v", data[:size], err)
		}
	}
	return v
}

func TestValues(t *testing.T) {
	for _, value := range recordedValues() {
		t.Run(value.typ.String(), func(t *testing.T) {
			checkValue(t, value.typ, value.alone, value.text)
			if got := checkValue(t, types.Dynamic, value.dynamic, value.text).(*vector.Variant).Types; len(got) != 1 || !got[0].Equal(value.typ) {
				t.Errorf("the Dynamic has the types %v", got)
			}
		})
	}
}

func TestEndlessNestingIsCorrupt(t *testing.T) {
	for _, unit := range [][]byte{{codeArray}, {codeArray, codeDynamic, 1, 1}} {
		if _, err := DecodeValue(vector.New(types.Dynamic), types.Dynamic, bytes.Repeat(unit, 5000)); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%x repeated: %v", unit, err)
		}
	}
}

func FuzzDecodeValue(f *testing.F) {
	for _, value := range recordedValues() {
		f.Add(value.dynamic)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, again := vector.New(types.Dynamic), vector.New(types.Dynamic)
		if _, err := DecodeValue(v, types.Dynamic, data); err != nil {
			return
		}
		_, err := DecodeValue(again, types.Dynamic, AppendValue(nil, types.Dynamic, v, 0))
		if err != nil || !bytes.Equal(vector.AppendKey(nil, v, 0), vector.AppendKey(nil, again, 0)) {
			t.Errorf("the value changed when it was encoded: %v", err)
		}
	})
}

func TestBulkColumnsOfASetIndex(t *testing.T) {
	file := must(fixture.Load("testdata/set.zip"))["data/f/t/all_1_1_0/skp_idx_i.idx"].Data
	data := must(frame.ReadAll(frame.Memory(file), 1<<20))[8:]
	for _, column := range [][2]string{
		{"Nullable(Int16)", `-1 \N 3`},
		{"String", "one  three"},
		{"Array(Array(String))", "[['a'],[],['b','c']] [] [['d']]"},
		{"LowCardinality(Nullable(String))", `x \N x`},
		{"Map(String, UInt8)", "{'k':1} {} {'p':2,'q':3}"},
	} {
		typ := must(types.Parse(column[0]))
		v, size, err := DecodeBulk(nil, typ, data, 3)
		if err != nil || show(typ, v) != column[1] {
			t.Fatalf("%s: %v, %v", typ, v, err)
		}
		for cut := range size {
			if _, _, err := DecodeBulk(nil, typ, data[:cut], 3); !errors.Is(err, errs.ErrCorrupt) {
				t.Errorf("%s cut to %d bytes: %v", typ, cut, err)
			}
		}
		data = data[size:]
	}
	if len(data) > 0 {
		t.Errorf("%d bytes are left", len(data))
	}
}
