package differential

import (
	"fmt"
	"strings"
)

// randomType returns a type whose composites nest no deeper than depth.
func randomType(d dice, depth int) dataType {
	if depth == 0 || d.IntN(10) < 6 {
		return randomScalar(d)
	}
	switch d.IntN(10) {
	case 0, 1:
		return arrayOf(pick(d, commonTypes))
	case 2, 3:
		return arrayOf(randomType(d, depth-1))
	case 4, 5:
		return mapOf(d.choose("String|LowCardinality(String)"), randomType(d, depth-1))
	case 6:
		return tupleOf(randomType(d, depth-1), randomType(d, depth-1))
	case 7:
		return variant()
	case 8:
		return dynamic(d.choose("|(max_types=1)|(max_types=0)"))
	}
	return jsonObject(d.choose("|(max_dynamic_paths=1)|(max_dynamic_paths=0)|(n UInt32, max_dynamic_types=1)"))
}

func composite(name string, k kind, value func(dice) string, members ...member) dataType {
	return dataType{name: name, kind: k, value: value, codecs: generalCodecs, members: members}
}

// several joins up to four values.
func several(d dice, value func(i int) string) string {
	values := make([]string, d.IntN(5))
	for i := range values {
		values[i] = value(i)
	}
	return strings.Join(values, ",")
}

func arrayOf(element dataType) dataType {
	k := kindArray
	switch {
	case element.isNullable():
		// ClickHouse's hasAny and hasSubstr are wrong about NULLs, so these get fewer functions.
	case element.kind == kindInt:
		k = kindInts
	case element.kind == kindString:
		k = kindStrings
	}
	value := func(d dice) string { return "[" + several(d, func(int) string { return element.value(d) }) + "]" }
	return composite("Array("+element.name+")", k, value,
		member{"%s[1]", element}, member{"%s[-1]", element}, member{"length(%s)", uint8Type})
}

func mapOf(key string, element dataType) dataType {
	value := func(d dice) string {
		first := d.IntN(3)
		return "{" + several(d, func(i int) string { return fmt.Sprintf("'%c':%s", 'a'+(first+i)%5, element.value(d)) }) + "}"
	}
	return composite("Map("+key+", "+element.name+")", kindMap, value,
		member{"%s['a']", element}, member{"%s['c']", element},
		member{"mapKeys(%s)", arrayOf(stringType)}, member{"mapValues(%s)", arrayOf(element)})
}

func tupleOf(x, y dataType) dataType {
	value := func(d dice) string { return "(" + x.value(d) + "," + y.value(d) + ")" }
	return composite("Tuple(x "+x.name+", y "+y.name+")", kindOpaque, value,
		member{"tupleElement(%s, 'x')", x}, member{"(%s).2", y})
}

var mixedValues = among("NULL|1|-7|42|'ash'|'élm'|[1,2]|[3]")

func variant() dataType {
	return composite("Variant(Array(Int64), Int64, String)", kindOpaque, mixedValues,
		member{"variantElement(%s, 'Int64')", nullable(int64Type)},
		member{"variantElement(%s, 'String')", nullable(stringType)},
		member{"variantElement(%s, 'Array(Int64)')", arrayOf(int64Type)},
		member{"toString(variantType(%s))", stringType})
}

func dynamic(parameters string) dataType {
	return composite("Dynamic"+parameters, kindOpaque, mixedValues,
		member{"dynamicElement(%s, 'Int64')", nullable(int64Type)},
		member{"dynamicElement(%s, 'String')", nullable(stringType)},
		member{"dynamicType(%s)", stringType})
}

func jsonObject(parameters string) dataType {
	value := func(d dice) string {
		first := d.IntN(4)
		return "'{" + several(d, func(i int) string {
			return d.choose([]string{
				`"n":1|"n":20`, `"a":3|"a":-4|"a":"ash"|"a":[1,2]`, `"o":{"s":"birch"}|"o":{"s":5,"t":true}`, `"z":1.5|"z":null|"z":[{"k":1}]`,
			}[(first+i)%4])
		}) + "}'"
	}
	return composite("JSON"+parameters, kindOpaque, value,
		member{"getSubcolumn(%s, 'a')", dynamic("")},
		member{"JSONAllPaths(%s)", arrayOf(stringType)})
}

// subcolumns returns the members that only a table's column has, by their dotted names.
func (t dataType) subcolumns() []member {
	switch family, _, _ := strings.Cut(t.name, "("); family {
	case "Nullable":
		return []member{{"%s.null", uint8Type}}
	case "Array":
		return []member{{"%s.size0", uint8Type}}
	case "Map":
		return []member{{"%s.keys", t.members[2].of}, {"%s.values", t.members[3].of}}
	case "Tuple":
		return []member{{"%s.x", t.members[0].of}, {"%s.y", t.members[1].of}}
	case "Variant", "Dynamic":
		return []member{{"%s.Int64", nullable(int64Type)}, {"%s.String", nullable(stringType)}}
	case "JSON":
		return []member{{"%s.a.:Int64", nullable(int64Type)}, {"%s.o.s.:String", nullable(stringType)}, {"%s.^o", composite("", kindOpaque, nil)}}
	}
	return nil
}
