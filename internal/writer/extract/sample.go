package extract

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
)

// addSample goes by a hash, so that the same values are taken from every table, and every time.
func (c *choice) addSample(request Request, tables []*dump.Object) error {
	if request.Sample == 0 || request.Sample == 1 {
		return nil
	}
	keys := map[*dump.Object][]parse.Expr{}
	for _, text := range request.SampleBy {
		concerned, key, err := scoped(text, tables)
		if err != nil {
			return fmt.Errorf("--sample-by: %w", err)
		}
		for _, o := range concerned {
			keys[o] = parse.KeyElements(key)
		}
	}
	bound := &parse.Literal{Kind: parse.Number, Text: strconv.FormatUint(uint64(request.Sample*math.MaxUint64), 10)}
	for _, o := range tables {
		if keys[o] == nil {
			keys[o] = sampleKey(o.Holder)
		}
		if len(keys[o]) > 0 {
			key := call("tuple", keys[o]...) // whose hash is never NULL
			c.add(o, call("less", call("cityHash64", key), bound), key)
		}
	}
	return nil
}

// sampleKey is empty for a table that merges all its rows into one.
func sampleKey(table *catalog.Table) (key []parse.Expr) {
	switch key = keyOf(table); {
	case table.SampleBy != nil:
		return []parse.Expr{table.SampleBy}
	case len(key) > 0 || table.Engine.Family != catalog.Plain:
		return key
	case table.Kind == catalog.MergeTree:
		return []parse.Expr{identifier("_part"), identifier("_part_offset")}
	}
	return []parse.Expr{call("toString", call("tuple", identifiers(storedNames(table))...))}
}
