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
		"Decimal": "DEC,NUMERIC,FIXED", "Decimal32": "", "Decimal64": "", "Decimal128": "", "Decimal256": "", "Enum": "", "JSON": "",
		"Float32": "FLOAT,REAL,SINGLE", "Float64": "DOUBLE,DOUBLE PRECISION", "IPv4": "INET4", "IPv6": "INET6", "FixedString": "BINARY",
		"Int8": "TINYINT,INT1,BYTE", "Int16": "SMALLINT", "Int32": "INT,INTEGER,MEDIUMINT", "Int64": "BIGINT,SIGNED",
		"UInt8": "TINYINT UNSIGNED,INT1 UNSIGNED", "UInt16": "SMALLINT UNSIGNED,YEAR",
		"UInt32": "INT UNSIGNED,INTEGER UNSIGNED,MEDIUMINT UNSIGNED", "UInt64": "BIGINT UNSIGNED,UNSIGNED,BIT,SET",
		"String": "TEXT,TINYTEXT,MEDIUMTEXT,LONGTEXT,BLOB,TINYBLOB,MEDIUMBLOB,LONGBLOB,CLOB,BYTEA,CHAR,NCHAR,CHARACTER," +
			"VARCHAR,VARCHAR2,NVARCHAR,VARBINARY,CHAR VARYING,CHARACTER VARYING,NCHAR VARYING,BINARY VARYING," +
			"NATIONAL CHAR,NATIONAL CHARACTER,NATIONAL CHAR VARYING,NATIONAL CHARACTER VARYING,CHAR LARGE OBJECT,BINARY LARGE OBJECT",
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

// families lists type names for suggestions.
func families() []string {
	return slices.AppendSeq([]string{
		"Array", "DateTime64", "Decimal", "Dynamic", "Enum8", "Enum16", "FixedString", "JSON", "LowCardinality", "Map", "Nullable", "Tuple", "Variant",
	}, maps.Keys(plainNames))
}
