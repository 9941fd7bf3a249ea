package part

import (
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// fuzzFile fuzzes a parser, starting from every file of the fixture whose name ends in suffix.
func fuzzFile(f *testing.F, suffix string, parse func(data []byte) error) {
	for name, file := range allFiles {
		if strings.HasSuffix(name, suffix) {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := parse(data); err != nil && !errors.Is(err, errs.ErrCorrupt) && !errors.Is(err, errs.ErrUnsupported) {
			t.Fatal(err)
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func FuzzChecksums(f *testing.F) {
	f.Add([]byte("checksums format version: 3\n\x01\x01a\x010123456789abcdef\x00"))
	fuzzFile(f, checksumsFile, func(data []byte) error { return errorOf(parseChecksums(data)) })
}

func FuzzColumns(f *testing.F) {
	fuzzFile(f, columnsFile, func(data []byte) error { return errorOf(parseColumns(string(data))) })
}

func FuzzSubstreams(f *testing.F) {
	fuzzFile(f, substreamsFile, func(data []byte) error {
		return errorOf(parseSubstreams(string(data)))
	})
}

func FuzzSerialization(f *testing.F) {
	fuzzFile(f, serializationFile, func(data []byte) error {
		_, kinds, err := parseSerialization(data)
		for _, kind := range kinds {
			err = errors.Join(err, errorOf(kind.kind()))
		}
		return err
	})
}

func FuzzMarks(f *testing.F) {
	fuzzFile(f, ".mrk3", func(data []byte) error {
		stride := markFormat(".mrk3").recordBytes(3)
		granules, err := countedGranules(Marks{records: data[:len(data)/stride*stride], stride: stride}, 8)
		if err == nil && granules.Rows(0, granules.Len()) != 8 {
			return errors.New("the granules do not hold the part's rows")
		}
		return err
	})
}

func FuzzPacked(f *testing.F) {
	fuzzFile(f, packedFile, func(data []byte) error { return errorOf(parsePacked(data)) })
}

func FuzzPatchSources(f *testing.F) {
	fuzzFile(f, sourcesFile, func(data []byte) error { return errorOf(parseSources(data)) })
}

func FuzzTransaction(f *testing.F) {
	f.Add([]byte("version: 1\ncreation_tid: (33, 2, x)\ncreation_csn: 34"))
	fuzzFile(f, TransactionFile, func(data []byte) error { return errorOf(parseTransactions(string(data))) })
}

func FuzzNames(f *testing.F) {
	f.Add("all_1_2_3_4", false)
	f.Add("20180420_20180427_1_1_0", true)
	f.Fuzz(func(t *testing.T, name string, dated bool) {
		if info, ok := ParseName(name, dated); ok && !info.Covers(info) {
			t.Errorf("%+v does not cover itself", info)
		}
		if got := Unescape(Escape(name)); got != name {
			t.Errorf("%q comes back as %q", name, got)
		}
	})
}
