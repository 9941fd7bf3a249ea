package types

// A Kind is a family of types.
type Kind uint8

// The kinds. Integers are ordered by sign, then width.
const (
	KindNothing Kind = iota
	KindBool
	KindUInt8
	KindUInt16
	KindUInt32
	KindUInt64
	KindUInt128
	KindUInt256
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindInt128
	KindInt256
	KindBFloat16
	KindFloat32
	KindFloat64
	KindDecimal
	KindDate
	KindDate32
	KindDateTime
	KindDateTime64
	KindTime
	KindTime64
	KindInterval
	KindEnum8
	KindEnum16
	KindUUID
	KindIPv4
	KindIPv6
	KindString
	KindFixedString
	KindNullable
	KindLowCardinality
	KindArray
	KindMap
	KindTuple
	KindVariant
	KindDynamic
	KindJSON
	KindQBit
	KindAggregateFunction
)

// IsUnsigned reports whether t is an unsigned integer or Bool.
func (t *Type) IsUnsigned() bool { return KindBool <= t.Kind && t.Kind <= KindUInt256 }

// IsSigned reports whether t is a signed integer.
func (t *Type) IsSigned() bool { return KindInt8 <= t.Kind && t.Kind <= KindInt256 }

// IsInteger reports whether t is an integer of any width, or Bool.
func (t *Type) IsInteger() bool { return t.IsUnsigned() || t.IsSigned() }

// IsFloat reports whether t is a floating-point number.
func (t *Type) IsFloat() bool { return KindBFloat16 <= t.Kind && t.Kind <= KindFloat64 }

// IsNumber reports whether t is an integer, a float or a decimal.
func (t *Type) IsNumber() bool { return KindBool <= t.Kind && t.Kind <= KindDecimal }

// IsNative reports whether t is a float or an integer of up to 64 bits.
func (t *Type) IsNative() bool { return t.IsFloat() || t.IsInteger() && t.Width() <= 8 }

// IsDate reports whether t is Date or Date32.
func (t *Type) IsDate() bool { return t.Kind == KindDate || t.Kind == KindDate32 }

// IsDateTime reports whether t is DateTime or DateTime64.
func (t *Type) IsDateTime() bool { return t.Kind == KindDateTime || t.Kind == KindDateTime64 }

// IsTime reports whether t is Time or Time64.
func (t *Type) IsTime() bool { return t.Kind == KindTime || t.Kind == KindTime64 }

// IsEnum reports whether t is Enum8 or Enum16.
func (t *Type) IsEnum() bool { return t.Kind == KindEnum8 || t.Kind == KindEnum16 }

// IsString reports whether t is String or FixedString.
func (t *Type) IsString() bool { return t.Kind == KindString || t.Kind == KindFixedString }

// Storage returns the plain number type whose vector holds t's values, such as UInt16
// for Date, or nil if t's vector is not one of numbers.
func (t *Type) Storage() *Type {
	switch t.Kind {
	case KindNothing, KindBool:
		return UInt8
	case KindBFloat16:
		return Float32
	case KindDate:
		return UInt16
	case KindDateTime, KindIPv4:
		return UInt32
	case KindUUID, KindIPv6:
		return UInt128
	case KindEnum8:
		return Int8
	case KindEnum16:
		return Int16
	case KindDate32, KindTime:
		return Int32
	case KindDateTime64, KindTime64, KindInterval:
		return Int64
	case KindDecimal:
		return Integer(true, t.Width())
	}
	if t.IsNumber() {
		return numbers[t.Kind-KindUInt8]
	}
	return nil
}

// Width returns the bytes of one stored value, or 0 if that varies.
func (t *Type) Width() int {
	switch {
	case KindUInt8 <= t.Kind && t.Kind <= KindUInt256:
		return 1 << (t.Kind - KindUInt8)
	case t.IsSigned():
		return 1 << (t.Kind - KindInt8)
	case t.IsFloat():
		return 2 << (t.Kind - KindBFloat16)
	case t.Kind == KindDecimal:
		return decimalWidth(t.Precision)
	case t.Kind == KindFixedString:
		return t.Length
	}
	if storage := t.Storage(); storage != nil {
		return storage.Width()
	}
	return 0
}

func decimalWidth(precision int) int {
	width := 4
	for width < 32 && precision > MaxPrecision(width) {
		width *= 2
	}
	return width
}

// MaxPrecision returns the most digits that a decimal of 4, 8, 16 or 32 bytes has.
func MaxPrecision(width int) int {
	switch width {
	case 4:
		return 9
	case 8:
		return 18
	case 16:
		return 38
	}
	return 76
}
