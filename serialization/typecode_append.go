package serialization

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
)

func appendTypeCode(dst []byte, t *types.Type) []byte {
	switch {
	case t.Label == "":
	case t.Aggregate != nil:
		return appendAggregateCode(append(dst, codeSimpleAggregate), t.Aggregate, []*types.Type{t.Unlabelled()})
	case t.Label == t.String():
		return appendStr(append(dst, codeNamed), t.Label)
	default:
		return appendFieldCodes(append(dst, codeNested), t.Elem().Names, t.Elem().Elems)
	}
	switch t.Kind {
	case types.KindArray:
		return appendTypeCode(append(dst, codeArray), t.Elem())
	case types.KindNullable:
		return appendTypeCode(append(dst, codeNullable), t.Elem())
	case types.KindLowCardinality:
		return appendTypeCode(append(dst, codeLowCardinality), t.Elem())
	case types.KindMap:
		return appendTypeCode(appendTypeCode(append(dst, codeMap), t.Elems[0]), t.Elems[1])
	case types.KindTuple:
		if t.Names != nil {
			return appendFieldCodes(append(dst, codeNamedTuple), t.Names, t.Elems)
		}
		return appendFieldCodes(append(dst, codeTuple), nil, t.Elems)
	case types.KindVariant:
		return appendFieldCodes(append(dst, codeVariant), nil, t.Elems)
	case types.KindJSON:
		dst = append(appendCount(append(dst, codeJSON, 0), t.Limits.MaxPaths), byte(t.Limits.MaxTypes))
		return appendStrs(appendStrs(appendFieldCodes(dst, t.Names, t.Elems), t.Limits.Skip), t.Limits.SkipRegexp)
	case types.KindQBit:
		return appendCount(appendTypeCode(append(dst, codeQBit), t.Elem()), t.Length)
	case types.KindAggregateFunction:
		return appendAggregateCode(appendCount(append(dst, codeAggregate), t.Aggregate.Version), t.Aggregate, t.Elems)
	}
	return appendScalarCode(dst, t)
}

func appendScalarCode(dst []byte, t *types.Type) []byte {
	for code, plain := range plainTypes {
		if plain != nil && plain.Equal(t) {
			return append(dst, byte(code))
		}
	}
	switch t.Kind {
	case types.KindDateTime:
		return appendStr(append(dst, codeDateTimeIn), t.Zone)
	case types.KindDateTime64:
		if t.Zone == "" {
			return append(dst, codeDateTime64, byte(t.Scale))
		}
		return appendStr(append(dst, codeDateTime64In, byte(t.Scale)), t.Zone)
	case types.KindTime64:
		return append(dst, codeTime64, byte(t.Scale))
	case types.KindFixedString:
		return appendCount(append(dst, codeFixedString), t.Length)
	case types.KindEnum8, types.KindEnum16:
		dst = appendCount(append(dst, codeEnum8+byte(t.Width()-1)), len(t.Enum.Members))
		for _, member := range t.Enum.Members {
			value := [2]byte{byte(member.Value), byte(member.Value >> 8)}
			dst = append(appendStr(dst, member.Name), value[:t.Width()]...)
		}
		return dst
	case types.KindDecimal:
		return append(dst, codeDecimal32+byte(bits.TrailingZeros(uint(t.Width()/4))), byte(t.Precision), byte(t.Scale))
	case types.KindInterval:
		return append(dst, codeInterval, byte(t.Unit))
	default:
		return append(dst, codeDynamic, byte(t.Limits.MaxTypes))
	}
}

func appendStrs(dst []byte, list []string) []byte {
	dst = appendCount(dst, len(list))
	for _, s := range list {
		dst = appendStr(dst, s)
	}
	return dst
}

func appendFieldCodes(dst []byte, names []string, fields []*types.Type) []byte {
	dst = appendCount(dst, len(fields))
	for i, field := range fields {
		if names != nil {
			dst = appendStr(dst, names[i])
		}
		dst = appendTypeCode(dst, field)
	}
	return dst
}

func appendAggregateCode(dst []byte, function *types.Aggregate, args []*types.Type) []byte {
	dst = appendCount(appendStr(dst, function.Name), len(function.Params))
	for _, literal := range function.Params {
		dst = appendParameter(dst, literal)
	}
	return appendFieldCodes(dst, nil, args)
}

func appendParameter(dst []byte, literal string) []byte {
	if value, err := strconv.ParseUint(literal, 10, 64); err == nil {
		return binary.AppendUvarint(append(dst, parameterUnsigned), value)
	}
	if value, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return binary.AppendVarint(append(dst, parameterSigned), value)
	}
	if value, err := strconv.ParseFloat(literal, 64); err == nil {
		return binary.LittleEndian.AppendUint64(append(dst, parameterFloat), math.Float64bits(value))
	}
	lexer := lex.New(literal)
	if token := lexer.Next(); token.Kind == lex.String {
		literal = token.Text
	}
	return appendStr(append(dst, parameterString), literal)
}
