package text

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"net/netip"

	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// uuidGroups holds the bytes in each group of a UUID's text.
var uuidGroups = [...]int{4, 2, 2, 2, 6}

// AppendUUID appends a UUID in lower case, with dashes.
func AppendUUID(dst []byte, id wide.Uint128) []byte {
	data := networkOrder(id[0], id[1])
	rest := data[:]
	for _, size := range uuidGroups {
		dst, rest = append(hex.AppendEncode(dst, rest[:size]), '-'), rest[size:]
	}
	return dst[:len(dst)-1]
}

func networkOrder(high, low uint64) (data [16]byte) {
	binary.BigEndian.PutUint64(data[:], high)
	binary.BigEndian.PutUint64(data[8:], low)
	return data
}

// ParseUUID reads a UUID with or without its dashes.
func ParseUUID(s []byte) (wide.Uint128, error) {
	if len(s) != 32 && len(s) != 36 {
		return wide.Uint128{}, ErrSyntax
	}
	var data [16]byte
	gap, done := (len(s)-32)/4, 0
	for group, size := range uuidGroups {
		if _, err := hex.Decode(data[done:], s[2*done+group*gap:][:2*size]); err != nil {
			return wide.Uint128{}, ErrSyntax
		}
		done += size
	}
	return wide.Uint128{binary.BigEndian.Uint64(data[:]), binary.BigEndian.Uint64(data[8:])}, nil
}

// AppendIPv4 appends an address as four numbers with dots between them.
func AppendIPv4(dst []byte, address uint32) []byte {
	for shift := 24; shift >= 0; shift -= 8 {
		spelled := octets[uint8(address>>shift)]
		dst = binary.LittleEndian.AppendUint32(dst, spelled)[:len(dst)+(bits.Len32(spelled)+7)/8]
	}
	return dst[:len(dst)-1]
}

// ParseIPv4 reads an address. Unlike netip it takes leading zeros.
func ParseIPv4(s []byte) (address uint32, err error) {
	in := cursor{rest: s}
	for octet := range 4 {
		if octet > 0 && !in.accept('.') {
			return 0, ErrSyntax
		}
		value, digits := in.number(4)
		if digits == 0 || value > 255 {
			return 0, ErrSyntax
		}
		address = address<<8 | uint32(value)
	}
	return address, in.end()
}

// AppendIPv6 appends an address in its shortest form.
func AppendIPv6(dst []byte, address wide.Uint128) []byte {
	if address[1] == 0 && address[0]>>32 == 0 && address[0]>>16 != 0 { // the old embedding of IPv4
		return AppendIPv4(append(dst, "::"...), uint32(address[0]))
	}
	return netip.AddrFrom16(networkOrder(address[1], address[0])).AppendTo(dst)
}

// MapIPv4 returns the IPv6 address that stands for an IPv4 one.
func MapIPv4(address uint32) wide.Uint128 { return wide.Uint128{0xffff<<32 | uint64(address), 0} }

// ParseIPv6 reads an IPv6 address, or an IPv4 one, which it maps. Like ClickHouse and unlike netip, it takes
// a third colon as in 1:::2, a :: that stands for no group, and leading zeros in an IPv4 ending.
func ParseIPv6(s []byte) (wide.Uint128, error) {
	if bytes.IndexByte(s, ':') < 0 {
		if len(s) > 1 && s[0] == '0' && isDigit(s[1]) { // only here does ClickHouse refuse a leading zero
			return wide.Uint128{}, ErrSyntax
		}
		address, err := ParseIPv4(s)
		return MapIPv4(address), err
	}
	var front, back [ipv6Bytes]byte
	before, after, shortened := bytes.Cut(s, []byte("::"))
	if len(before) > 0 && len(after) > 1 {
		after = bytes.TrimPrefix(after, []byte(":"))
	}
	head, headOK := appendGroups(front[:0], before, !shortened)
	tail, tailOK := appendGroups(back[:0], after, true)
	if size := len(head) + len(tail); !headOK || !tailOK || size > ipv6Bytes || size < ipv6Bytes && !shortened || shortened && len(head) == ipv6Bytes {
		return wide.Uint128{}, ErrSyntax
	}
	copy(front[ipv6Bytes-len(tail):], tail)
	return wide.Uint128{binary.BigEndian.Uint64(front[8:]), binary.BigEndian.Uint64(front[:])}, nil
}

const ipv6Bytes = 16

// appendGroups reads hexadecimal groups with a colon between them. An IPv4 address may stand for the last two of an address.
func appendGroups(dst, s []byte, last bool) (_ []byte, ok bool) {
	for in := (cursor{s}); !in.done(); {
		group := in.rest
		value, digits := in.hexNumber(4)
		if last && in.peek() == '.' {
			address, err := ParseIPv4(group)
			return binary.BigEndian.AppendUint32(dst, address), err == nil
		}
		if digits == 0 || len(dst) == ipv6Bytes || !in.done() && (!in.accept(':') || in.done()) {
			return nil, false
		}
		dst = binary.BigEndian.AppendUint16(dst, uint16(value))
	}
	return dst, true
}

// octets holds the digits of each byte and a dot, the first of them in the lowest bits.
var octets = func() (table [256]uint32) {
	for i := range table {
		table[i] = binary.LittleEndian.Uint32(append(appendUnsigned(nil, uint64(i)), '.', 0, 0))
	}
	return table
}()
