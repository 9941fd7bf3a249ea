package types

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// named gives a type with parameters the name that ClickHouse prints for it.
func named(t Type) *Type {
	switch t.Kind {
	case KindDecimal:
		t.name = call("Decimal", strconv.Itoa(t.Precision), strconv.Itoa(t.Scale))
	case KindFixedString:
		t.name = call("FixedString", strconv.Itoa(t.Length))
	case KindDateTime:
		if t.name = "DateTime"; t.Zone != "" {
			t.name = call("DateTime", lex.QuoteString(t.Zone))
		}
	case KindDateTime64:
		if t.name = call("DateTime64", strconv.Itoa(t.Scale)); t.Zone != "" {
			t.name = call("DateTime64", strconv.Itoa(t.Scale), lex.QuoteString(t.Zone))
		}
	case KindTime64:
		t.name = call("Time64", strconv.Itoa(t.Scale))
	case KindInterval:
		t.name = "Interval" + t.Unit.String()
	case KindEnum8:
		t.name = call("Enum8", t.Enum.definitions()...)
	case KindEnum16:
		t.name = call("Enum16", t.Enum.definitions()...)
	case KindQBit:
		t.name = call("QBit", t.Elems[0].name, strconv.Itoa(t.Length))
	case KindAggregateFunction:
		args := append([]string{t.Aggregate.call()}, t.fields()...)
		if t.Aggregate.Version != 0 {
			args = append([]string{strconv.Itoa(t.Aggregate.Version)}, args...)
		}
		t.name = call("AggregateFunction", args...)
	default:
		t.name = call(containerNames[t.Kind], t.fields()...)
	}
	return &t
}

var containerNames = [...]string{
	KindNullable: "Nullable", KindLowCardinality: "LowCardinality", KindArray: "Array",
	KindMap: "Map", KindTuple: "Tuple", KindVariant: "Variant",
}

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

func (t *Type) fields() []string {
	fields := make([]string, len(t.Elems))
	for i, elem := range t.Elems {
		if fields[i] = elem.name; t.Names != nil {
			fields[i] = lex.QuoteName(t.Names[i]) + " " + elem.name
		}
	}
	return fields
}

func (e *Enum) definitions() []string {
	definitions := make([]string, len(e.Members))
	for i, member := range e.Members {
		definitions[i] = lex.QuoteString(member.Name) + " = " + strconv.Itoa(int(member.Value))
	}
	return definitions
}

func (a *Aggregate) call() string {
	if len(a.Params) == 0 {
		return a.Name
	}
	return call(a.Name, a.Params...)
}
