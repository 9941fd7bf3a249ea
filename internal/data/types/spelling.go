package types

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// plainNames holds the types whose name is one word.
var plainNames = func() map[string]*Type {
	names := make(map[string]*Type)
	for _, t := range append(numbers[:], Nothing, Bool, Date, Date32, DateTime, Time, UUID, IPv4, IPv6, String) {
		names[t.name] = t
	}
	return names
}()

// nameSuffixes are the words that continue a type's name, as in INT UNSIGNED.
var nameSuffixes = []string{"UNSIGNED", "SIGNED", "PRECISION", "VARYING", "CHAR", "CHARACTER", "LARGE", "OBJECT"}

// spellings maps the names that are accepted in any case, in upper case, to their family.
var spellings = sync.OnceValue(func() map[string]string {
	families := make(map[string]string)
	for family, names := range map[string]string{
		"Bool": "BOOLEAN", "Date": "", "Date32": "", "DateTime": "TIMESTAMP,DATETIME32", "DateTime64": "", "Time": "", "Time64": "",
		"Decimal": "DEC,NUMERIC,FIXED", "Decimal32": "", "Decimal64": "", "Decimal128": "", "Decimal256": "", "Enum": "", "JSON": "", "Geometry": "",
		"Float32": "FLOAT,REAL,SINGLE", "Float64": "DOUBLE,DOUBLE PRECISION", "IPv4": "INET4", "IPv6": "INET6", "FixedString": "BINARY",
		"Int8": "TINYINT,INT1,BYTE", "Int16": "SMALLINT", "Int32": "INT,INTEGER,MEDIUMINT", "Int64": "BIGINT,SIGNED",
		"UInt8": "TINYINT UNSIGNED,INT1 UNSIGNED", "UInt16": "SMALLINT UNSIGNED,YEAR",
		"UInt32": "INT UNSIGNED,INTEGER UNSIGNED,MEDIUMINT UNSIGNED", "UInt64": "BIGINT UNSIGNED,UNSIGNED,BIT,SET",
		"String": "TEXT,TINYTEXT,MEDIUMTEXT,LONGTEXT,BLOB,TINYBLOB,MEDIUMBLOB,LONGBLOB,CLOB,BYTEA,CHAR,NCHAR,CHARACTER," +
			"VARCHAR,VARCHAR2,NVARCHAR,VARBINARY,CHAR VARYING,CHARACTER VARYING,NCHAR VARYING,BINARY VARYING," +
			"NATIONAL CHAR,NATIONAL CHARACTER,NATIONAL CHAR VARYING,NATIONAL CHARACTER VARYING,CHAR LARGE OBJECT,BINARY LARGE OBJECT," +
			"CHARACTER LARGE OBJECT,NCHAR LARGE OBJECT,NATIONAL CHARACTER LARGE OBJECT",
	} {
		families[strings.ToUpper(family)] = family
		for name := range strings.SplitSeq(names, ",") {
			families[name] = family
		}
	}
	delete(families, "")
	return families
})

func canonicalFamily(name string) string {
	if plainNames[name] != nil {
		return name
	}
	if family, ok := spellings()[strings.TrimSuffix(strings.ToUpper(name), " SIGNED")]; ok {
		return family
	}
	return name
}

func isMultiwordName(first, second string) bool {
	name := first + " " + second
	return slices.Contains(nameSuffixes, strings.ToUpper(second)) && canonicalFamily(name) != name
}

// families lists the types' own names.
func families() []string {
	names := strings.Fields(`AggregateFunction Array DateTime32 DateTime64 Decimal Decimal32 Decimal64 Decimal128 Decimal256 Dynamic
		Enum Enum8 Enum16 FixedString Geometry JSON LineString LowCardinality Map MultiLineString MultiPolygon Nested Nullable Point
		Polygon QBit Ring SimpleAggregateFunction Time64 Tuple Variant`)
	for unit := Nanosecond; unit <= Year; unit++ {
		names = append(names, Interval(unit).name)
	}
	return slices.AppendSeq(names, maps.Keys(plainNames))
}

// A Spelling is a name that a type can begin with.
type Spelling struct {
	Name    string
	AliasOf string // empty if it is the type's own name
	AnyCase bool
}

// Spellings lists the names of types as ClickHouse does, sorted.
func Spellings() []Spelling {
	all := []Spelling{{"bool", "Bool", true}, {"boolean", "Bool", true}, {"ENUM", "Enum", true}, {"GEOMETRY", "Geometry", false}}
	aliases := maps.Clone(spellings())
	delete(aliases, "BOOLEAN")
	for _, name := range families() {
		// Parse takes more of them in any case than ClickHouse does.
		anyCase := slices.ContainsFunc(strings.Fields("Bool Date Decimal JSON Time"), func(stem string) bool { return strings.HasPrefix(name, stem) })
		all = append(all, Spelling{name, "", anyCase || name == "Enum"})
		delete(aliases, strings.ToUpper(name))
	}
	for name, family := range aliases {
		all = append(all, Spelling{name, family, true})
		if integer, ok := strings.CutSuffix(name, " UNSIGNED"); ok {
			all = append(all, Spelling{integer + " SIGNED", aliases[integer], true})
		}
	}
	slices.SortFunc(all, func(a, b Spelling) int { return strings.Compare(a.Name, b.Name) })
	return all
}
