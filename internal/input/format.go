// Package input reads rows from ClickHouse's text formats: CSV, TSV and JSON.
//
// A scanner cuts the text into records of fields. A Reader gives the fields their columns' types,
// and Infer finds the columns of data that comes without a structure.
//
// Values mean what they mean to ClickHouse. Beyond that a file may be as people save it: in UTF-16,
// with any line ends, or with empty lines. Where ClickHouse would lose data in silence, as with an
// integer that does not fit or a quote that is never closed, there is an error.
package input

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A syntax is how records and fields are written.
type syntax uint8

const (
	csv syntax = iota
	tsv
	rawTSV
	jsonObjects
	jsonArrays
)

func (s syntax) isJSON() bool { return s == jsonObjects || s == jsonArrays }

// A header is what precedes the rows.
type header uint8

const (
	noHeader header = iota
	optionalHeader
	namesHeader
	typesHeader
	metaHeader // the rows may be the "data" of an object that begins with "meta"
)

// A Format is a way to write rows as text.
type Format struct {
	syntax syntax
	header header
}

var formats = map[string]Format{
	"csv": {csv, optionalHeader}, "tsv": {tsv, optionalHeader}, "tabseparated": {tsv, optionalHeader},
	"tsvraw": {rawTSV, optionalHeader}, "tabseparatedraw": {rawTSV, optionalHeader},
	"jsoneachrow": {jsonObjects, noHeader}, "jsonlines": {jsonObjects, noHeader}, "ndjson": {jsonObjects, noHeader},
	"jsonl": {jsonObjects, noHeader}, "jsoncompacteachrow": {jsonArrays, noHeader},
	"json": {jsonObjects, metaHeader}, "jsoncompact": {jsonArrays, metaHeader},
}

// Find returns the format of a name, whatever its case.
func Find(name string) (Format, error) {
	base, suffix, suffixed := strings.Cut(strings.ToLower(name), "withnames")
	format, known := formats[base]
	switch takesHeader := known && format.syntax != jsonObjects && format.header != metaHeader; {
	case known && !suffixed:
		return format, nil
	case takesHeader && suffix == "":
		return Format{format.syntax, namesHeader}, nil
	case takesHeader && suffix == "andtypes":
		return Format{format.syntax, typesHeader}, nil
	}
	return Format{}, errs.Unsupported("the input format %s; there are CSV, TSV, TSVRaw and JSONCompactEachRow, "+
		"each also WithNames and WithNamesAndTypes, and JSONEachRow, JSON and JSONCompact", name)
}

// pattern compiles when it is first used, which spares every program's start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
