package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

type dictionary struct {
	*catalog.Table
	body parse.Dictionary // empty if it cannot be parsed
}

func dictionariesOf(t *table) []dictionary {
	d := dictionary{Table: t.definition()}
	if _, ok := d.Definition.(*parse.CreateDictionary); !ok {
		return nil
	}
	if d.Dictionary != nil {
		d.body = *d.Dictionary
	}
	return []dictionary{d}
}

func (d dictionary) keys() []*catalog.Column { return d.Columns[:len(d.body.PrimaryKey)] }

func (d dictionary) attributes() []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(d.Columns[len(d.body.PrimaryKey):]), func(c *catalog.Column) bool {
		return c.Name == d.body.RangeMin || c.Name == d.body.RangeMax
	})
}

// layout spells COMPLEX_KEY_HASHED as ComplexKeyHashed, but for ClickHouse's exceptions.
func (d dictionary) layout() (name string) {
	irregular := map[string]string{
		"IP_TRIE": "Trie", "COMPLEX_KEY_HASHED_ARRAY": "ComplexHashedArray", "SSD_CACHE": "SSDCache",
		"COMPLEX_KEY_SSD_CACHE": "SSDComplexKeyCache", "REGEXP_TREE": "RegExpTree",
	}
	for word := range strings.FieldsFuncSeq(d.body.Layout.Kind, func(r rune) bool { return r == '_' }) {
		name += word[:1] + strings.ToLower(word[1:])
	}
	return cmp.Or(irregular[d.body.Layout.Kind], name)
}

// source gives only the kind of a source other than ClickHouse, whose options may hold secrets.
func (d dictionary) source() string {
	source := d.body.Source
	if source.Kind != "CLICKHOUSE" {
		return source.Kind
	}
	text := "ClickHouse: " + cmp.Or(source.Values["DB"], d.Database) + "." + source.Values["TABLE"]
	if where := source.Values["WHERE"]; where != "" {
		text += ", where: " + secret.Hide(where)
	}
	return text
}

// dictionaries has the status of a server that has just started, and otherwise what it says once it has loaded them.
func (t Tables) dictionaries() *bind.Generated {
	statuses := strings.Fields("NOT_LOADED LOADED FAILED LOADING FAILED_AND_RELOADING LOADED_AND_RELOADING NOT_EXIST")
	name := func(c *catalog.Column) string { return c.Name }
	return generate(across(t, dictionariesOf),
		str("database", func(d dictionary) string { return d.Database }),
		str("name", func(d dictionary) string { return d.Name }),
		uuid(func(d dictionary) string { return d.UUID }),
		enum("status", statuses, func(dictionary) string { return "NOT_LOADED" }),
		str("origin", func(d dictionary) string { return cmp.Or(d.UUID, d.String()) }),
		str("type", dictionary.layout),
		array(dictionary.keys, str("key.names", name)),
		array(dictionary.keys, str("key.types", TypeName)),
		array(dictionary.attributes, str("attribute.names", name)),
		array(dictionary.attributes, str("attribute.types", TypeName)),
		str("source", dictionary.source),
		number("lifetime_min", types.UInt64, func(d dictionary) uint64 { return recordedNumber(d.body.Lifetime["MIN"], 0) }),
		number("lifetime_max", types.UInt64, func(d dictionary) uint64 { return recordedNumber(d.body.Lifetime["MAX"], 0) }),
		str("comment", func(d dictionary) string { return d.Comment }),
	)
}
